"""Plays one end of a request and its reply with IBM's Python client: peer.py ask|answer QUEUE."""

import sys

import ibmmq as mq

role, name = sys.argv[1:]
manager = mq.QueueManager("QM1")
waiting = mq.GMO(Options=mq.CMQC.MQGMO_WAIT | mq.CMQC.MQGMO_NO_SYNCPOINT, WaitInterval=30_000)

if role == "ask":
    model = mq.OD(ObjectName=b"SYSTEM.DEFAULT.MODEL.QUEUE")
    replies = mq.Queue(manager, model, mq.CMQC.MQOO_INPUT_EXCLUSIVE)
    request = mq.MD(Format=mq.CMQC.MQFMT_STRING, MsgType=mq.CMQC.MQMT_REQUEST, ReplyToQ=model.ObjectName)
    manager.put1(name, b"asked in Python", request)
    print(replies.get(None, mq.MD(CorrelId=request.MsgId), waiting).decode())
else:
    request = mq.MD()
    print(mq.Queue(manager, name).get(None, request, waiting).decode())
    reply = mq.MD(Format=mq.CMQC.MQFMT_STRING, MsgType=mq.CMQC.MQMT_REPLY, CorrelId=request.MsgId)
    manager.put1(mq.OD(ObjectName=request.ReplyToQ, ObjectQMgrName=request.ReplyToQMgr), b"answered in Python", reply)

manager.disconnect()
