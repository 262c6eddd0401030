static NAMES: [(MQLONG,&str);0]=[];
