/* The list of headers lives inside mqi-sys so that it is packaged with that crate. */
#include "mqi-sys/wrapper.h"
