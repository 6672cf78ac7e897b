// The page's line to the server. The page shows only what the server has confirmed.

// In milliseconds: how often the server is asked for news, at rest and during Repair, and how long it may take.
const [POLL, QUICK_POLL, PATIENCE] = [1000, 200, 15_000];

class Gone extends Error {
  message = "The editor did not answer.";
}

async function call(path, body, signal) {
  const sent = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  let answer;
  try {
    const response = await fetch(path, { ...sent, signal });
    // Another run on the same port refuses this page's secret.
    if (response.status !== 403) answer = await response.json();
  } catch {
    throw new Gone();
  }
  if (!answer) throw new Gone();
  if (answer.error) throw new Error(answer.error);
  return answer;
}

// `onupdate` gets each new state of the plan, and `onstatus` all else, or null while the server is gone.
function connect(revision, { onupdate, onstatus }) {
  let [queue, waiting, repairing, timer] = [Promise.resolve(), 0, false];

  async function receive({ update, status }) {
    if (!update && status.revision !== revision) ({ update, status } = await call("plan"));
    if (update) {
      revision = update.revision;
      onupdate(update);
    }
    repairing = Boolean(status.repair);
    onstatus(status);
  }

  // Changes go one at a time, each with the revision that the one before it gave.
  function inTurn(ask) {
    waiting++;
    const done = queue.then(ask).then(receive);
    queue = done
      .catch((error) => error instanceof Gone && onstatus(null))
      .then(() => {
        waiting--;
        clearTimeout(timer);
        timer = setTimeout(poll, repairing ? QUICK_POLL : POLL);
      });
    return done;
  }

  // Not in turn, so that a slow answer holds up no change.
  async function poll() {
    const before = queue;
    const answer = await call("status", undefined, AbortSignal.timeout(PATIENCE)).catch(() => null);
    if (!waiting && queue === before) inTurn(() => answer ?? Promise.reject(new Gone())).catch(() => {});
  }

  addEventListener("focus", poll);
  // A change that is still on its way would be lost.
  addEventListener("beforeunload", (event) => waiting && event.preventDefault());
  timer = setTimeout(poll, QUICK_POLL);
  return {
    send: (action, details = {}) =>
      inTurn(() => call(action, { revision, ...details })).catch((error) => {
        setTimeout(poll);
        throw error;
      }),
    signal: (action) => inTurn(() => call(action, {})),
    // Null if there is no answer, or it is out of date.
    async ask(action, details) {
      const asked = revision;
      const answer = waiting ? null : await call(action, { revision, ...details }).catch(() => null);
      return asked === revision ? answer : null;
    },
  };
}
