# What the queue managers of compose.yaml and cluster/compose.yaml have in common.
services:
  queue-manager:
    image: ${MQ_IMAGE:-icr.io/ibm-messaging/mq:latest}
    environment:
      LICENSE: ${IBM_MQ_LICENSE:?set it to accept, if you accept IBM's licence}
      MQ_ENABLE_EMBEDDED_WEB_SERVER: "false"
    # The container ends its queue manager with `endmqm -r`, which it gives 30 s.
    stop_grace_period: 60s
    healthcheck:
      test: [CMD, chkmqready]
      interval: 2s
      start_period: 2m
