// Ids and names are the user's text, so they only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function html(name, ...children) {
  const element = document.createElement(name);
  element.append(...children);
  return element;
}

export function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

// setText leaves the same text alone, so that it can be selected and a screen reader does not repeat it.
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}
