// Whatever a user or a bot said reaches the page through textContent alone.
"use strict";

const $ = (id) => document.getElementById(id);
let conversation;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

async function call(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  if ($("token").value) headers.Authorization = `Bearer ${$("token").value}`;
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) });
  const answer = await response.json();
  $("access").hidden = response.status !== 401;
  if (!response.ok) throw new Error(response.status === 401 ? "This server needs its API token." : answer.detail);
  return answer;
}

async function attempt(action) {
  $("error").hidden = true;
  $("send").disabled = $("restart").disabled = true;
  try {
    await action();
  } catch (error) {
    $("error").textContent = error.message;
    $("error").hidden = false;
  }
  $("send").disabled = $("restart").disabled = false;
}

function restart() {
  // crypto.randomUUID is missing on pages served over plain HTTP.
  conversation = { id: `chat-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`, turn: 0 };
  for (const id of ["transcript", "alternatives", "model"]) $(id).replaceChildren();
  $("skill").textContent = "None yet";
  $("line").focus();
}

async function showExamples() {
  const { examples } = await call("POST", "chat/line", {});
  $("examples").replaceChildren(...examples.map((line) => {
    const button = element("button", line);
    button.onclick = () => { $("line").value = line; $("line").focus(); };
    return button;
  }));
}

function showReply(line, reply) {
  const bubble = element("li", reply.text, "bot");
  const notes = [reply.skill, reply.action, reply.handoff && "handed to a person", reply.done && "conversation over"];
  const captured = Object.entries(reply.captured).map(([kind, value]) => `captured ${kind}: ${value}`);
  bubble.append(element("small", [...notes, ...captured].filter(Boolean).join(" · ")));
  $("transcript").append(...(line ? [element("li", line, "user")] : []), bubble);
  bubble.scrollIntoView({ block: "end" });
  $("skill").textContent = reply.skill;
  $("model").textContent = `${reply.arm}, version ${reply.model_version}`;
  $("alternatives").replaceChildren(...reply.alternatives.map(({ action, preference }) => {
    const item = element("li", action, action === reply.action ? "said" : "");
    const meter = Object.assign(document.createElement("meter"), { value: preference });
    item.append(element("span", `${(preference * 100).toFixed(0)}%`), meter);
    return item;
  }));
}

async function send() {
  const line = $("line").value.trim();
  const { message } = await call("POST", "chat/line", { text: line });
  const path = `v1/conversations/${conversation.id}/turns/${conversation.turn}?explain=true`;
  showReply(line, await call("PUT", path, message));
  conversation.turn += 1;
  $("line").value = "";
}

$("composer").onsubmit = (event) => { event.preventDefault(); attempt(send); };
$("access").onsubmit = (event) => { event.preventDefault(); attempt(showExamples); };
$("restart").onclick = restart;
restart();
attempt(showExamples);
