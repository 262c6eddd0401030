"""Checks the properties of a message from Rust, and puts one with the same values."""

import ibmmq as mq
from ibmmq import CMQC

# name: (type, length in bytes, value)
PROPERTIES = {
    "boolean": (CMQC.MQTYPE_BOOLEAN, 4, True),
    "bytes": (CMQC.MQTYPE_BYTE_STRING, 2, b"\x00\xff"),
    "int8": (CMQC.MQTYPE_INT8, 1, -(2**7)),
    "int16": (CMQC.MQTYPE_INT16, 2, -(2**15)),
    "int32": (CMQC.MQTYPE_INT32, 4, -(2**31)),
    "int64": (CMQC.MQTYPE_INT64, 8, -(2**63)),
    "float32": (CMQC.MQTYPE_FLOAT32, 4, 0.5),
    "float64": (CMQC.MQTYPE_FLOAT64, 8, 0.1),
    "string": (CMQC.MQTYPE_STRING, 5, "grün"),
    "nothing": (CMQC.MQTYPE_NULL, 0, None),
}

manager = mq.QueueManager("QM1")
queue = mq.Queue(manager, "DEV.QUEUE.1", CMQC.MQOO_INPUT_SHARED | CMQC.MQOO_OUTPUT)
incoming, outgoing = mq.MessageHandle(manager), mq.MessageHandle(manager)

options = mq.GMO(Version=4, Options=CMQC.MQGMO_PROPERTIES_IN_HANDLE, MsgHandle=incoming.msg_handle)
text = queue.get(None, mq.MD(), options).decode()
for name, (kind, length, value) in PROPERTIES.items():
    received = incoming.properties.get(name)
    assert received == value, f"{name} is {received!r}"
    outgoing.properties.set(name, value, property_type=kind, value_length=length)

queue.put(f"{text} and back", mq.MD(), mq.PMO(Version=3, OriginalMsgHandle=outgoing.msg_handle))
queue.close()
manager.disconnect()
