//! Reads the connection's options from TOML. Needs the feature `serde`.

use mqi::{BoxError, ConnectOptions};

const CONFIG: &str = r#"
queue_manager = "QM1"
channel = "DEV.APP.SVRCONN"
heartbeat = "30s"
user = "app"
password = "passw0rd"

[retry]
reconnect = "10m"
backoff = { exponential = { first = "100ms", cap = "5s" } }
"#;

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    // The parser's whole error would quote the file, password and all.
    let options: ConnectOptions = toml::from_str(CONFIG).map_err(|error| error.message().to_owned())?;
    // The password is never written out.
    println!("{}", toml::to_string(&options)?);

    let conn = options.hosts(stub.address("QM1").to_string()).library(mqi_stub::library()).connect()?;
    println!("{:?}", conn.state());
    Ok(())
}
