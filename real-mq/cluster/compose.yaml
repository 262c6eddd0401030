# A uniform cluster of three, on ports 1401 to 1403. docs/real-mq.md shows how to run the programs on it.
name: mqi-cluster

x-member: &member
  extends: { file: ../container.yaml, service: queue-manager }
  volumes:
    - ./cluster.ini:/etc/mqm/30-cluster.ini:ro
    - ./cluster.mqsc:/etc/mqm/30-cluster.mqsc:ro
  secrets: [mqAppPassword]

# A member's host name is its queue manager's name, so that all can share one configuration.
services:
  qmgr1:
    <<: *member
    environment: { MQ_QMGR_NAME: QMGR1 }
    networks: { default: { aliases: [QMGR1] } }
    ports: ["127.0.0.1:1401:1414"]
  qmgr2:
    <<: *member
    environment: { MQ_QMGR_NAME: QMGR2 }
    networks: { default: { aliases: [QMGR2] } }
    ports: ["127.0.0.1:1402:1414"]
  qmgr3:
    <<: *member
    environment: { MQ_QMGR_NAME: QMGR3 }
    networks: { default: { aliases: [QMGR3] } }
    ports: ["127.0.0.1:1403:1414"]

secrets:
  mqAppPassword:
    environment: MQ_PASSWORD
