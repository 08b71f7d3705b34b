// The banner says whether the page is live, and if not, why. The style sheet dims the data by the body's state.

import { byId, setText } from "./dom.js";
import { count, duration, number, sentences } from "./words.js";

function show(state, title, text, notes = "") {
  document.body.dataset.state = state;
  document.title = state === "live" ? "tracekit twin" : "Not live: tracekit twin";
  setText("feed-title", title);
  setText("feed-text", text);
  setText("feed-notes", notes);
  byId("feed").classList.toggle("has-notes", notes !== "");
}

// skipped says how many of the recent messages were of one kind that the twin skips, if any were.
function skipped({ recent }, kind) {
  const all = recent.used + recent.stale + recent.malformed;
  return recent[kind] ? `Skipped as ${kind}: ${number(recent[kind])} of the last ${count(all, "message")}.` : "";
}

function explain({ feed, status }) {
  const silence = feed.quiet_s >= 2 ? `No message for ${duration(feed.quiet_s)}.` : "";
  switch (feed.state) {
    case "live":
      return ["Live", silence || "Messages are arriving."];
    case "waiting":
      return ["Not live: waiting for messages.", "Start a replay to the twin's broker, with the same topic prefix."];
    case "quiet":
      return ["Not live: no messages are arriving.", silence, "Checking the broker."];
    case "stopped":
      return ["Not live: the replay has stopped.", silence, "The broker answers."];
    case "broker_gone":
      return [
        "Not live: the broker is gone.", silence, `Cause: ${feed.cause}.`,
        // On Kafka a twin loses its partitions with the broker, and its figures fall to zero.
        status.messages > 0 && !status.time && "The twin has dropped its state, and will read the topics again.",
      ];
    case "blocked":
      return ["Not live: the twin is stuck on its output.", `It has stopped reading, because ${feed.cause}.`];
    case "stale":
      return [
        "Not live: messages are stale.", skipped(feed, "stale"), silence,
        "They are no newer than what the twin knows, as when a replay starts over: use a new --topic-prefix.",
      ];
    case "malformed":
      return [
        "Not live: messages are malformed.", skipped(feed, "malformed"), silence,
        "The twin reads only --format json.",
      ];
    case "behind":
      return [
        "Not live: the twin is reading old messages.",
        `They were sent up to ${duration(feed.lag_s)} ago, by the sender's clock.`,
      ];
    default:
      return [`Not live: ${feed.state}.`, "Reload the page."];
  }
}

export function showFeed({ feed, status, state }) {
  const [title, ...text] = explain({ feed, status });
  const overdue = state.overdue ? `Out of date, but still counted: ${count(state.overdue, "probe")}.` : "";
  const notes = feed.state === "live" ? sentences(skipped(feed, "malformed"), skipped(feed, "stale"), overdue) : "";
  show(feed.state, title, sentences(...text), notes);
}

// showFailure is for a refresh that failed. last is the latest one that did not, if there was one.
export function showFailure(error, last) {
  const age = last ? `This is its state of ${duration((Date.now() - last.at) / 1000)} ago.` : "";
  // A twin ends when its broker stays away, so that cause must not be lost with it.
  const before = last?.feed.cause ? `Before that: ${last.feed.cause}.` : "";
  switch (error.name) {
    case "TimeoutError":
      show("twin_hangs", "Not live: the twin hangs.", sentences("Requests to it get no answer.", age, before));
      break;
    case "NetworkError":
      show("twin_gone", "Not live: the twin has stopped, or cannot be reached.",
        sentences(age, before, `The page keeps trying (${error.message}).`));
      break;
    default:
      show("error", "Not live: the page cannot show the twin's answer.", sentences(age, `Cause: ${error.message}`));
  }
}

// showLoading is for a tab that the browser has left asleep.
export function showLoading() {
  show("loading", "Not live: updating.", "");
}
