//! Authorities.

use mqi::admin::Admin;
use mqi::{OpenOptions, Reason, Requester, Result};
use mqi_stub::Cluster;

#[track_caller]
fn allowed<T>(outcome: Result<T>) -> bool {
    outcome.map_err(|error| assert_eq!(error.reason(), Some(Reason::NOT_AUTHORIZED), "{error}")).is_ok()
}

#[test]
fn app_has_what_the_developer_container_gives_it() {
    let cluster = Cluster::developer().unwrap();
    let app = cluster.connect_options().connect().unwrap();
    let temporary = app.open_input("DEV.APP.MODEL.QUEUE").unwrap();
    assert!(allowed(app.put_one(temporary.name(), "to its own queue")));
    assert!(allowed(app.open_topic("dev/")) && allowed(app.subscribe("dev//a/#")));
    assert!(!allowed(app.open_topic("dev/a")) && !allowed(app.subscribe("#")));
    assert!(!allowed(app.put_one("SYSTEM.DEFAULT.LOCAL.QUEUE", "")) && !allowed(Admin::new(&app)));
    assert!(!allowed(app.open("DEV.QUEUE.1", &OpenOptions::new().set())));
    assert!(!allowed(
        app.open("DEV.QUEUE.1", &OpenOptions::new().output().allow_context(mqi::ContextMode::PassAll))
    ));

    let refusal = Requester::new(&app, "DEV.QUEUE.1").unwrap_err().to_string();
    assert!(
        refusal.contains("SYSTEM.DEFAULT.MODEL.QUEUE") && refusal.contains("DEV.APP.MODEL.QUEUE"),
        "{refusal}"
    );
    let admin = cluster.connect_options().user("admin", "passw0rd").connect().unwrap();
    assert!(Admin::new(&admin).unwrap().queue_depths("*").unwrap().into_iter().all(allowed));
}

#[test]
fn each_entity_holds_what_its_most_specific_profile_gives() {
    let cluster = Cluster::builder().member_of("ann", "clerks").build().unwrap();
    let script = "DEF QL(A); DEF QL(A.B); DEF QL(A.CD); DEF QL(A.B.C); DEF QA(OTHER) TARGET(A.B)
                  SET AUTHREC OBJTYPE(QMGR) GROUP('clerks') AUTHADD(CONNECT)
                  SET AUTHREC OBJTYPE(QUEUE) PROFILE('A.*') GROUP('clerks') AUTHADD(PUT)
                  SET AUTHREC OBJTYPE(QUEUE) PROFILE('A.C?') GROUP('clerks') AUTHADD(ALLMQI) AUTHRMV(SET)
                  SET AUTHREC OBJTYPE(QUEUE) PROFILE('A.C?') GROUP('clerks') AUTHRMV(PUT)
                  SET AUTHREC OBJTYPE(QUEUE) PROFILE('A.**') PRINCIPAL('ann') AUTHADD(GET)";
    cluster.mqsc(script).unwrap();
    assert!(!allowed(cluster.connect_options().user("bob", "any").connect()));
    let ann = cluster.connect_options().user("ann", "any").connect().unwrap();
    let rights = ["A", "A.B", "A.CD", "A.B.C", "OTHER"]
        .map(|name| [ann.open_input(name), ann.open_output(name)].map(allowed));
    assert_eq!(rights, [[true, false], [true, true], [true, false], [true, false], [false, false]]);

    cluster.mqsc("SET AUTHREC OBJTYPE(QUEUE) PROFILE(OTHER) GROUP('ann') AUTHADD(PUT)").unwrap();
    assert!(allowed(ann.put_one("OTHER", "")));
    cluster.mqsc("DELETE QA(OTHER); DEF QL(OTHER); DELETE CHL(DEV.APP.SVRCONN) CHLTABLE(CLNTTBL)").unwrap();
    assert!(!allowed(cluster.connect_options().user("ann", "any").connect().unwrap().put_one("OTHER", "")));
}
