//! Reads the connection's options from TOML, with the password in a file of its own. Needs the feature `serde`.

use mqi::{BoxError, ConnectOptions};

fn main() -> Result<(), BoxError> {
    let stub = mqi_stub::Cluster::developer()?;
    let secret = tempfile::NamedTempFile::new()?;
    std::fs::write(&secret, "passw0rd\n")?;

    let (host, password_file) = (stub.address("QM1"), secret.path().display());
    let config = format!(
        r#"
        queue_manager = "QM1"
        hosts = ["{host}"]
        channel = "DEV.APP.SVRCONN"
        heartbeat = "30s"
        user = "app"
        password_file = '{password_file}'

        [retry]
        reconnect = "10m"
        "#
    );
    let options: ConnectOptions = toml::from_str(&config)?;
    println!("{}", toml::to_string(&options)?);

    let conn = options.library(mqi_stub::library()).connect()?;
    println!("{:?}", conn.state());
    Ok(())
}
