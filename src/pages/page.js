// What all pages share. Strings become text nodes, never markup.
"use strict";

/** @typedef {Node | string} Content */

/** @param {string} id */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** Control characters would be invisible, break a line, or reverse its direction. @param {string} text */
const printable = text => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, each => "\\u" + each.charCodeAt(0).toString(16).padStart(4, "0"));

/** @returns {any} What the VM or the inspector has put into the page. */
const pageData = () => JSON.parse(byId("data").textContent ?? "", (_, value) => typeof value === "string" ? printable(value) : value);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Content[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** Unlike spread arguments, this takes any number of children.
 * @param {Element} parent
 * @param {Content[]} children */
function setChildren(parent, children) {
  const fragment = new DocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
}

/** @param {string} label @param {() => void} onclick @param {string} className */
const button = (label, onclick, className = "") => Object.assign(make("button", className, label), {onclick});

/** @param {string[]} heads @param {Content[][]} rows */
const table = (heads, rows) => make("table", "", make("tr", "", ...heads.map(head => make("th", "", head))),
  ...rows.map(row => make("tr", "", ...row.map(cell => make("td", "", cell)))));

/** @param {number} number */
const count = number => Math.round(number).toLocaleString("en");

/** @param {number} part @param {number} whole */
const percent = (part, whole) => (100 * part / whole).toFixed(1) + "%";

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return (bytes / 1024 ** power).toFixed(power && 1) + " " + ["B", "KB", "MB", "GB", "TB"][power];
}

/** @param {string} text */
const withoutPackages = text => text.startsWith('"') ? text : text.replace(/\b([a-z_]\w*\.)+(?=[A-Z])/g, "");

/** @param {string} title */
function showTitle(title) {
  document.title = byId("title").textContent = title;
}

/** @param {string[][]} facts Each is a value and its name. */
function showFacts(facts) {
  setChildren(byId("facts"), facts.map(([value, name]) => make("div", "", make("b", "", value), make("span", "", name))));
}

/** @param {string[]} caveats */
function showCaveats(caveats) {
  if (!caveats.length) return;
  byId("alarms").append(make("div", "card alarm", make("h3", "", "Missing or not certain"), ...caveats.map(text => make("p", "", text))));
}
