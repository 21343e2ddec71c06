// Every string becomes a text node, and nothing is ever parsed as markup.

/** An element from "tag.class.class", its attributes (onclick and the like are listeners) and its children. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(3).filter((child) => child || child === 0));
  return node;
}

/** The text, with what stands between backticks set as code. */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));

export function meter(share, tone = "") {
  const fill = h(`span.${tone}`);
  fill.style.width = `${100 * share}%`;
  return h("span.meter", {}, fill);
}

/** A button that does what the key does. */
export const keyButton = (label, key, on, tone = "") => h(`button.${tone}`, { onclick: () => on.key(key) }, label, h("kbd", {}, key));

export const byId = (id) => document.getElementById(id);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (number, noun, plural = `${noun}s`) => `${number.toLocaleString()} ${number === 1 ? noun : plural}`;
export const day = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
export const empty = (text) => h("p.empty", {}, prose(text));
export const clipped = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
