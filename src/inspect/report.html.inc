R"page(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Bromo report</title>
<style>
:root { color-scheme: light dark; --line: #8884; --soft: #8881; --warn: #c2410c; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1100px; margin: 0 auto; padding: 16px 20px 60px; overflow-wrap: anywhere; }
h1 { font-size: 24px; margin: 8px 0; }
h2 { font-size: 19px; margin: 34px 0 8px; border-bottom: 1px solid var(--line); }
h3 { font-size: 15px; margin: 0 0 6px; }
nav a { margin-right: 14px; }
p { margin: 6px 0; }
pre { font: 13px/1.4 ui-monospace, monospace; margin: 6px 0; white-space: pre-wrap; }
.note, #facts span { opacity: .7; font-size: 13px; }
#facts { display: flex; flex-wrap: wrap; gap: 8px 32px; margin: 12px 0; }
#facts b { display: block; font-size: 20px; }
.card { background: var(--soft); border-radius: 6px; padding: 10px 14px; margin: 10px 0; }
.alarm { border-left: 4px solid var(--warn); }
#trail button { font: inherit; font-size: 13px; margin: 0 4px 4px 0; cursor: pointer; }
#treemap { position: relative; height: 460px; }
#treemap div { position: absolute; box-sizing: border-box; border: 1px solid #0005; color: #111; font-size: 12px;
  line-height: 18px; text-indent: 4px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; cursor: pointer; }
#pointed { min-height: 2.9em; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 10px; text-align: right; border-bottom: 1px solid var(--line); white-space: nowrap; }
th:last-child, td:last-child { text-align: left; white-space: normal; width: 100%; }
#cells { display: flex; flex-wrap: wrap; gap: 1px; }
#cells i, #legend i { display: inline-block; width: var(--cell, 12px); height: var(--cell, 12px); }
#legend i { margin: 0 4px 0 12px; }
summary { cursor: pointer; }
</style>
<h1></h1>
<nav><a href="#suspects">Leak suspects</a><a href="#sizes">Retained sizes</a><a href="#classes">Classes</a><a href="#regions">Regions</a><a href="#threads">Threads</a></nav>
<div id="facts"></div>
<div id="alarms"></div>
<section id="suspects"><h2>Leak suspects</h2></section>
<section id="sizes"><h2>Retained sizes</h2>
  <p class="note">A box is what would be freed with an object. Click one to zoom in.</p>
  <div id="trail"></div><div id="treemap"></div><p id="pointed" class="note"></p></section>
<section id="classes"><h2>Classes</h2></section>
<section id="regions"><h2>Regions</h2><p id="legend" class="note"></p><div id="cells"></div></section>
<section id="threads"><h2>Threads</h2></section>
<script id="data" type="application/json">@DATA@</script>
<script>
"use strict";
const byId = id => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const heap = report.retained;

// Strings become text nodes, never markup.
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

const count = number => number.toLocaleString("en");
const share = bytes => (100 * bytes / heap.retained_bytes).toFixed(1) + "%";
function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return (bytes / 1024 ** power).toFixed(power && 1) + " " + ["B", "KB", "MB", "GB"][power];
}
const withoutPackages = text => text.startsWith('"') ? text : text.replace(/\b([a-z_][\w]*\.)+(?=[A-Z])/g, "");
const PRIMITIVES = {Z: "boolean", B: "byte", C: "char", S: "short", I: "int", J: "long", F: "float", D: "double"};
const sourceName = name => name.replace(/^(\[+)(?:L(.*);|(.))$/s,
  (_, depth, type, letter) => (type ?? PRIMITIVES[letter]) + "[]".repeat(depth.length));
const table = (heads, rows) => make("table", "", make("tr", "", ...heads.map(head => make("th", "", head))),
  ...rows.map(row => make("tr", "", ...row.map(cell => make("td", "", cell)))));

function showSummary() {
  document.title = document.querySelector("h1").textContent = "Bromo report on " + report.target;
  const facts = [[size(heap.retained_bytes), "reachable"], [count(heap.objects), "objects"],
    [size(report.regions.regions.reduce((sum, region) => sum + region.used_bytes, 0)), "heap in use"],
    [size(report.regions.max_heap_bytes), "largest heap"], [count(report.threads.threads.length), "threads"]];
  byId("facts").append(...facts.map(([value, name]) => make("div", "", make("b", "", value), make("span", "", name))));
  for (const cycle of report.threads.deadlocks) {
    const lines = cycle.map((link, i) =>
      `"${link.thread}" waits for a ${link.lock.type} @${link.lock.address}, which "${cycle[(i + 1) % cycle.length].thread}" holds`);
    byId("alarms").append(make("div", "card alarm deadlock", make("h3", "", "Deadlock"), make("pre", "", lines.join("\n"))));
  }
  if (report.caveats.length) {
    byId("alarms").append(make("div", "card alarm", make("h3", "", "Not certain"), ...report.caveats.map(text => make("p", "", text))));
  }
}

function showSuspects() {
  if (!report.suspects.length) byId("suspects").append(make("p", "", "Nothing retains a tenth of the heap."));
  for (const {holder, path} of report.suspects) {
    const steps = path.map((step, i) => i === 0 ? `${step.description} @${step.address} (${step.via})`
      : (step.skipped_before ? `  ... ${count(step.skipped_before)} more\n` : "") + `  ${step.via}: ${step.description} @${step.address}`);
    const contents = [];
    for (let node = holder.children[0]; node && contents.length < 3; node = node.children[0]) {
      contents.push(`${node.description} (${size(node.retained_bytes)})`);
    }
    byId("suspects").append(make("div", "card suspect",
      make("h3", "", `${holder.description} retains ${size(holder.retained_bytes)}, ${share(holder.retained_bytes)} of the heap`),
      make("p", "", contents.length ? "Mostly through " + contents.join(" \u2192 ") : ""),
      make("pre", "", steps.join("\n"))));
  }
}

// Fills the box with rows of nearly square tiles. What the nodes leave of `total` stays empty.
function tile(nodes, total, {x, y, width, height}, place) {
  for (let start = 0, end; start < nodes.length && width > 0 && height > 0; start = end) {
    const side = Math.min(width, height), scale = width * height / total;
    let sum = 0, best = Infinity;
    for (end = start; end < nodes.length; end++) {
      const thickness = (sum + nodes[end].retained_bytes) * scale / side;
      const worst = Math.max(nodes[start].retained_bytes * scale / thickness ** 2, thickness ** 2 / (nodes[end].retained_bytes * scale));
      if (worst > best) break;
      best = worst;
      sum += nodes[end].retained_bytes;
    }
    const thickness = sum * scale / side, isColumn = width >= height;
    let offset = 0;
    for (const node of nodes.slice(start, end)) {
      const length = side * node.retained_bytes / sum;
      place(node, isColumn ? {x, y: y + offset, width: thickness, height: length} : {x: x + offset, y, width: length, height: thickness});
      offset += length;
    }
    if (isColumn) { x += thickness; width -= thickness; } else { y += thickness; height -= thickness; }
    total -= sum;
  }
}

function showTreemap(trail) {
  const map = byId("treemap"), boxes = [];
  const place = (nodes, box, hue) => {
    const node = nodes.at(-1), element = make("div", "");
    if (box.width < 4 || box.height < 4) return;
    if (box.width > 40 && box.height > 16) {
      const field = nodes.length > 2 && node.held_by ? node.held_by + ": " : "";
      element.append(`${field}${withoutPackages(node.description)}, ${size(node.retained_bytes)}`);
    }
    const level = nodes.length - trail.length;
    Object.assign(element.style, {left: box.x + "px", top: box.y + "px", width: box.width + "px", height: box.height + "px",
      background: level ? `hsl(${hue} 55% ${Math.min(68 + 4 * level, 93)}%)` : "#d6d9de"});
    element.onmouseenter = () => byId("pointed").textContent = `${node.description}${node.objects === 1 ? " @" + node.address : ""}` +
      `${node.held_by && ` (${node.held_by})`}: ${size(node.retained_bytes)} retained, ${share(node.retained_bytes)} of the heap`;
    element.onclick = () => showTreemap(nodes);
    boxes.push(element);
    const inside = {x: box.x + 3, y: box.y + 19, width: box.width - 6, height: box.height - 22};
    tile(node.children, node.retained_bytes, inside, (child, childBox) =>
      place([...nodes, child], childBox, node.children.length > 1 ? hue + 47 * node.children.indexOf(child) : hue));
  };
  place(trail, {x: 0, y: 0, width: map.clientWidth, height: map.clientHeight}, 205);
  map.replaceChildren(...boxes);
  byId("trail").replaceChildren(...trail.map((node, i) =>
    Object.assign(make("button", "", withoutPackages(node.description)), {onclick: () => showTreemap(trail.slice(0, i + 1))})));
  window.onresize = () => showTreemap(trail);
}

function showClasses() {
  const rows = report.histogram.classes.slice(0, 15).map(row => [count(row.instances), size(row.bytes), share(row.bytes), sourceName(row.name)]);
  byId("classes").append(table(["objects", "size", "share", "class"], rows));
}

function showRegions() {
  const {regions, region_bytes, phase, outside_heap} = report.regions;
  const hues = {eden: 130, survivor: 45, old: 215, large: 290, moving: 10};
  const paint = (kind, live) => Object.assign(make("i", ""),
    {style: `background: linear-gradient(to top, hsl(${hues[kind]} 60% 45%) ${live}%, hsl(${hues[kind]} 60% 85%) ${live}%)`});
  byId("legend").append(`Each square is ${size(region_bytes)}, and its dark part is live. The collector was ${phase}.`,
    ...[...new Set(regions.map(region => region.kind))].flatMap(kind => [paint(kind, 100), kind]));
  byId("cells").style.setProperty("--cell", Math.max(3, Math.min(18, Math.floor(500 / Math.sqrt(regions.length)))) + "px");
  for (const region of regions) {
    byId("cells").append(Object.assign(paint(region.kind, 100 * region.live_bytes / region_bytes),
      {title: `${region.start} ${region.kind}: ${size(region.used_bytes)} used, ${size(region.live_bytes)} live`}));
  }
  byId("regions").append(make("p", "note", "Outside the heap: " + outside_heap.map(use => `${use.name} ${size(use.bytes)}`).join(", ")));
}

function showThreads() {
  const lockLine = lock => `  - ${lock.relation} a ${lock.type}`;
  const groups = new Map();
  for (const thread of report.threads.threads) {
    const stack = [thread.state, ...thread.frames.flatMap(frame => ["at " + frame.place, ...frame.locks.map(lockLine)]),
      ...thread.other_locks.map(lockLine), ...thread.notes.map(note => `(${note})`)].join("\n");
    if (!groups.has(stack)) groups.set(stack, []);
    groups.get(stack).push(thread.name || "#" + thread.id);
  }
  for (const [stack, names] of [...groups].sort((a, b) => b[1].length - a[1].length)) {
    const shown = names.slice(0, 5).join(", ") + (names.length > 5 ? ", ..." : "");
    const summary = make("summary", "", make("b", "", names.length > 1 ? `${count(names.length)} threads: ${shown}` : shown),
      " ", make("span", "note", stack.split("\n", 1)[0]));
    byId("threads").append(Object.assign(make("details", "card", summary, make("pre", "", stack.split("\n").slice(1).join("\n"))),
      {open: stack.includes("\n") && (names.length > 1 || stack.startsWith("BLOCKED"))}));
  }
}

showSummary();
showSuspects();
showClasses();
showRegions();
showThreads();
showTreemap([heap]);
</script>
</html>
)page"
