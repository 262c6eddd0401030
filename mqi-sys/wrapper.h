/* What bindgen reads. The headers come from an IBM MQ installation. */
#include <cmqc.h>
#include <cmqxc.h>
