//! Every team's browser, as far as the server can tell: the stream that the scoreboard's page opens.

use std::time::{Duration, SystemTime};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;

use super::arena::{Arena, PAGES};
use crate::Result;

const PATIENCE: Duration = Duration::from_secs(60);

/// When each board came, and how many it said had solved the last problem.
type Boards = Vec<(SystemTime, usize)>;

/// They leave when this is dropped.
pub struct Viewers {
    runtime: Runtime,
    all: Vec<watch::Receiver<Boards>>,
}

impl Viewers {
    /// All at once, and with no board yet, as after a restart. Half watch the first page.
    pub fn connect(arena: &Arena) -> Result<Self> {
        let limit = getrlimit(Resource::Nofile);
        setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit })?;
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let address = arena.site.admin.url.trim_start_matches("http://");
        let open = |(team, token)| {
            let page = if team % 2 == 0 { 1 } else { team / 2 % PAGES + 1 };
            // The older version has no chunks to undo.
            let request = format!(
                "GET /contests/cup/live?board=none&page={page} HTTP/1.0\r\nCookie: assize={token}\r\n\r\n"
            );
            let (sender, receiver) = watch::channel(Boards::new());
            runtime.spawn(listen(address.to_owned(), request, sender));
            receiver
        };
        let all = arena.tokens.iter().enumerate().map(open).collect();
        let mut viewers = Self { runtime, all };
        viewers.wait_for(0).map(|()| viewers)
    }

    fn wait_for(&mut self, solves: usize) -> Result<()> {
        let has_seen = |boards: &Boards| boards.last().is_some_and(|&(_, seen)| seen >= solves);
        self.runtime.block_on(async {
            for viewer in &mut self.all {
                tokio::time::timeout(PATIENCE, viewer.wait_for(has_seen)).await??;
            }
            Ok(())
        })
    }

    /// For each viewer and each verdict, how long it took until a board showed it.
    pub fn delays(mut self, verdicts: &[SystemTime]) -> Result<Vec<Duration>> {
        self.wait_for(verdicts.len())?;
        let mut delays = Vec::new();
        for boards in self.all.iter().map(watch::Receiver::borrow) {
            for (earlier, &stored) in verdicts.iter().enumerate() {
                let (shown, _) = boards[boards.partition_point(|&(_, seen)| seen <= earlier)];
                delays.push(shown.duration_since(stored)?);
            }
        }
        Ok(delays)
    }
}

async fn listen(
    address: String,
    request: String,
    boards: watch::Sender<Boards>,
) -> std::io::Result<()> {
    let mut stream = TcpStream::connect(address).await?;
    stream.write_all(request.as_bytes()).await?;
    let mut lines = BufReader::new(stream).lines();
    while let Some(line) = lines.next_line().await? {
        // A board ends with its foot, and that with the last problem's solves.
        let solves =
            line.rsplit_once("<b>").and_then(|(_, end)| end.split_once('<')?.0.parse().ok());
        if let Some(solves) = solves {
            boards.send_modify(|boards| boards.push((SystemTime::now(), solves)));
        }
    }
    Ok(())
}
