//! Lets several handlers work in one transaction.

use std::sync::{Arc, Mutex};

use crate::client::Transaction;
use crate::engine::SharedCore;
use crate::types::lock;

/// Hands out views of a transaction. One that outlives the loan can no longer reach it.
#[derive(Clone)]
pub(crate) struct Lender {
    lent: Arc<Mutex<Option<Transaction<'static>>>>,
    core: SharedCore,
}

impl Lender {
    pub(crate) fn view(&self) -> Transaction<'static> {
        let mut view = Transaction::new(self.core.clone(), None, None);
        view.lender = Some(self.clone());
        view
    }

    pub(crate) fn with<T>(&self, job: impl FnOnce(&mut Transaction<'static>) -> T) -> Option<T> {
        lock(&self.lent).as_mut().map(job)
    }
}

impl Transaction<'static> {
    pub(crate) fn lend(&mut self, job: impl FnOnce(&Lender)) {
        let core = self.core.clone();
        let lent = std::mem::replace(self, Self::new(core.clone(), None, None));
        let lender = Lender { lent: Arc::new(Mutex::new(Some(lent))), core };
        job(&lender);
        *self = lock(&lender.lent).take().expect("only this takes the transaction back");
    }
}
