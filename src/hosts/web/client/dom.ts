/** Building the page. A string is always text; only `trusted` takes HTML. */
export type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => unknown)>;

function fill<E extends Element>(element: E, attributes: Attributes, children: readonly Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value as EventListener);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** For HTML that the server has escaped or sanitised. */
export function trusted<E extends Element>(element: E, html: string): E {
  element.innerHTML = html;
  return element;
}

export function badge(text: string, tone: "good" | "bad" | "warn" | "accent" | "plain" = "plain"): HTMLElement {
  return h("span", { class: `badge ${tone}` }, text);
}

export function topBar(kind: string, title: string, ...end: Child[]): HTMLElement {
  return h(
    "header",
    { class: "bar" },
    h("span", { class: "brand" }, "Belay"),
    h("span", { class: "muted" }, kind),
    h("h1", {}, title),
    ...end,
  );
}

/** Ctrl or Cmd with Enter, which sends from anywhere. */
export function isSend(event: KeyboardEvent): boolean {
  return event.key === "Enter" && (event.ctrlKey || event.metaKey);
}

export function card(title: string, ...children: Child[]): HTMLElement {
  return h("section", { class: "card" }, h("h2", {}, title), ...children);
}
