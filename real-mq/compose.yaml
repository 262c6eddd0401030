# IBM's developer container, as QM1, for real-mq/run.
name: mqi-tests

services:
  qm1:
    extends: { file: container.yaml, service: queue-manager }
    environment:
      MQ_QMGR_NAME: QM1
    ports: ["127.0.0.1:${MQ_PORT:-1414}:1414"]
    volumes: ["./tests.mqsc:/etc/mqm/30-tests.mqsc:ro"]
    secrets: [mqAppPassword]

secrets:
  mqAppPassword:
    environment: MQI_TEST_PASSWORD
