//! Runs the core without the GIL, while the calling thread listens for Ctrl-C.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use riskset_core::Monitor;

use crate::convert::to_python_error;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(FromPyObject)]
pub struct Job<'py> {
    threads: usize,
    /// Called with the units done and expected. If it raises, the work stops.
    poll: Bound<'py, PyAny>,
}

impl Job<'_> {
    /// The pool lasts for this call alone, so a fork never inherits one.
    pub fn run<T: Send>(
        &self,
        work: impl FnOnce(&Monitor) -> riskset_core::Result<T> + Send,
    ) -> PyResult<T> {
        let py = self.poll.py();
        let pool = (rayon::ThreadPoolBuilder::new().num_threads(self.threads.max(1)).build())
            .map_err(|error| PyOSError::new_err(format!("Could not start threads: {error}")))?;
        let monitor = &Monitor::default();
        let (sender, mut receiver) = channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work(monitor))));
            loop {
                let receiver = &mut receiver;
                match py.detach(move || receiver.recv_timeout(POLL_INTERVAL)) {
                    Ok(result) => return result.map_err(to_python_error),
                    // The worker panicked, and the scope is about to pass that on.
                    Err(RecvTimeoutError::Disconnected) => return Err(PyOSError::new_err(())),
                    Err(RecvTimeoutError::Timeout) => {}
                }
                if let Err(error) =
                    py.check_signals().and_then(|()| self.poll.call1(monitor.progress()))
                {
                    monitor.cancel();
                    return Err(error);
                }
            }
        })
    }
}
