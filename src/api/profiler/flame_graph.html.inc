R"page(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Profile</title>
<style>
:root { color-scheme: light dark; }
body { font: 14px/1.4 system-ui, sans-serif; margin: 0 16px 16px; }
header { position: sticky; top: 0; z-index: 1; background: Canvas; padding: 12px 0 8px; }
h1 { font-size: 18px; margin: 0 0 8px; overflow-wrap: anywhere; }
#tools { display: flex; flex-wrap: wrap; gap: 6px 14px; align-items: center; }
#status { height: 1.4em; margin-top: 6px; overflow: hidden; overflow-wrap: anywhere; }
#graph { position: relative; }
#graph div, .key { color: #111; font-size: 12px; border-radius: 2px; }
#graph div { position: absolute; box-sizing: border-box; height: 19px; line-height: 19px; text-indent: 3px;
  border-right: 1px solid Canvas; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; cursor: pointer; }
#graph div:hover { filter: brightness(.88); }
.key { padding: 1px 6px; }
.program { background: #f6b26b; } .library { background: #a8d5a2; } .other { background: #c5cbd3; }
.allocation { background: #9fc5f0; } #graph .match { background: #e79bf0; } .outer { opacity: .55; }
</style>
<header>
  <h1></h1>
  <div id="tools">
    <input id="search" type="search" placeholder="Search frames" aria-label="Search frames">
    <label><input id="reverse" type="checkbox"> Callees first</label>
    <button id="reset">Zoom out</button>
    <span><span class="key program">program</span> <span class="key library">JDK</span>
      <span class="key other">thread, VM or native</span></span>
    <span id="matched"></span>
  </div>
  <div id="status"></div>
</header>
<div id="graph"></div>
<script id="data" type="application/json">@DATA@</script>
<script>
"use strict";
const byId = id => document.getElementById(id);
const profile = JSON.parse(byId("data").textContent);
const ROW_PIXELS = 20;
document.title = document.querySelector("h1").textContent = profile.title;

const newNode = (name, parent) =>
  ({name, parent, total: 0, depth: parent ? parent.depth + 1 : 0, children: new Map()});

// Each node of the profile is its parent's index, its name's index and its own weight.
function buildTree(calleesFirst) {
  const root = newNode("all", null);
  profile.nodes.forEach(([, , weight], index) => {
    if (!weight) return;
    const stack = [];
    for (; index; index = profile.nodes[index][0]) stack.push(profile.names[profile.nodes[index][1]]);
    let node = root;
    root.total += weight;
    for (const name of calleesFirst ? stack : stack.reverse()) {
      if (!node.children.has(name)) node.children.set(name, newNode(name, node));
      node = node.children.get(name);
      node.total += weight;
    }
  });
  return root;
}

let root, focus;
const share = weight => (100 * weight / root.total).toFixed(1) + "%";
const describe = node => `${share(node.total)}, ${node.total.toLocaleString("en")} ${profile.unit}: ${node.name}`;
const matches = node => byId("search").value && node.name.toLowerCase().includes(byId("search").value.toLowerCase());
const matchedWeight = node => matches(node) ? node.total
  : [...node.children.values()].reduce((sum, child) => sum + matchedWeight(child), 0);

function kindOf(name) {
  if (name.startsWith("new ")) return "allocation";
  if (name.startsWith("[") || name === "all") return "other";
  return /^(javax?|jdk|sun|com\.sun)\./.test(name) ? "library" : "program";
}

function draw() {
  const graph = byId("graph"), boxes = [], narrowest = 1.5 / graph.clientWidth;
  let depth = 0;
  const place = (node, left, width) => {
    const box = document.createElement("div");
    box.className = kindOf(node.name) + (matches(node) ? " match" : "") + (node.depth < focus.depth ? " outer" : "");
    Object.assign(box.style, {left: 100 * left + "%", width: 100 * width + "%", top: node.depth * ROW_PIXELS + "px"});
    // A narrow box leaves out the package.
    const isRoomy = width * graph.clientWidth > 7 * node.name.length || kindOf(node.name) === "other";
    box.textContent = isRoomy ? node.name : node.name.split(".").slice(-2).join(".");
    box.title = describe(node);
    box.onmouseenter = () => byId("status").textContent = box.title;
    box.onclick = () => { focus = node; draw(); };
    boxes.push(box);
    depth = Math.max(depth, node.depth);
  };
  const placeSubtree = (node, left) => {
    if (node.total / focus.total < narrowest) return;
    place(node, left, node.total / focus.total);
    for (const child of [...node.children.values()].sort((a, b) => b.total - a.total)) {
      placeSubtree(child, left);
      left += child.total / focus.total;
    }
  };
  for (let outer = focus.parent; outer; outer = outer.parent) place(outer, 0, 1);
  if (root.total) placeSubtree(focus, 0);
  graph.replaceChildren(...boxes);
  graph.style.height = (depth + 1) * ROW_PIXELS + "px";
  byId("status").textContent = root.total ? describe(focus) : "No samples were taken.";
  byId("matched").textContent = byId("search").value && root.total ? share(matchedWeight(root)) + " match" : "";
}

function rebuild() {
  focus = root = buildTree(byId("reverse").checked);
  draw();
}

byId("reverse").onchange = rebuild;
byId("search").oninput = window.onresize = draw;
byId("reset").onclick = () => { focus = root; draw(); };
rebuild();
</script>
</html>
)page"
