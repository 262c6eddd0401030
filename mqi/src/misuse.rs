//! Misuse that the types rule out. The first example compiles, and each of the others differs from it in one way.
//!
//! ```
//! fn fine(mut conn: mqi::Connection, queue: mqi::Queue, options: mqi::ConnectOptions, name: String) {
//!     let mut tx = conn.begin();
//!     _ = tx.put(&queue, "x");
//!     _ = tx.commit();
//!     _ = options.on_event(move |_| println!("{name}"));
//!     _ = mqi::Consumers::new(conn).add(queue, |_, _| Ok(()));
//! }
//! ```
//!
//! Two transactions on one connection:
//!
//! ```compile_fail,E0499
//! fn misuse(mut conn: mqi::Connection) {
//!     let (one, other) = (conn.begin(), conn.begin());
//! }
//! ```
//!
//! A transaction after its commit:
//!
//! ```compile_fail,E0382
//! fn misuse(mut conn: mqi::Connection, queue: mqi::Queue) {
//!     let mut tx = conn.begin();
//!     _ = tx.commit();
//!     _ = tx.put(&queue, "x");
//! }
//! ```
//!
//! A commit inside a closure that may run again:
//!
//! ```compile_fail,E0507
//! fn misuse(mut conn: mqi::Connection) {
//!     _ = conn.transaction(|tx| tx.commit());
//! }
//! ```
//!
//! Closing a connection under its transaction:
//!
//! ```compile_fail,E0505
//! fn misuse(mut conn: mqi::Connection) {
//!     let tx = conn.begin();
//!     _ = conn.close();
//!     _ = tx.commit();
//! }
//! ```
//!
//! A transaction of one's own beside consumers:
//!
//! ```compile_fail,E0596
//! fn misuse(conn: mqi::Connection) {
//!     _ = mqi::Consumers::new(conn).connection().begin();
//! }
//! ```
//!
//! A callback that borrows, and so could outlive what it uses:
//!
//! ```compile_fail,E0373
//! fn misuse(options: mqi::ConnectOptions, name: String) {
//!     _ = options.on_event(|_| println!("{name}"));
//! }
//! ```
//!
//! A callback that cannot cross threads:
//!
//! ```compile_fail,E0277
//! fn misuse(options: mqi::ConnectOptions, name: std::rc::Rc<str>) {
//!     _ = options.on_event(move |_| println!("{name}"));
//! }
//! ```
//!
//! Keeping a consumer's message beyond its callback:
//!
//! ```compile_fail,E0521
//! fn misuse(conn: mqi::Connection, queue: mqi::Queue) {
//!     let mut kept = Vec::<&mqi::Message>::new();
//!     _ = mqi::Consumers::new(conn).add(queue, move |message, _| Ok(kept.push(message)));
//! }
//! ```
//!
//! The raw handles without `unsafe`:
//!
//! ```compile_fail,E0133
//! fn misuse(mut conn: mqi::Connection) {
//!     _ = conn.with_raw(|raw| raw.handle());
//! }
//! ```
//!
//! Printing a secret:
//!
//! ```compile_fail,E0277
//! println!("{}", mqi::Secret::from("password"));
//! ```
