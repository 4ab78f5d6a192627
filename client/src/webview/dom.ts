type Child = Node | string | false | undefined;

/** Strings become text nodes, so nothing from the user's source is ever parsed as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/** `id` lets the focus return to the same button after the page is drawn again. */
export function button(id: string, className: string, onClick: () => void, ...children: Child[]): HTMLButtonElement {
  const made = element("button", className, ...children);
  made.id = id;
  made.addEventListener("click", onClick);
  return made;
}

/** The server's sentences put names in backticks. */
export function sentence(text: string): Child[] {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? element("code", "", part) : part));
}
