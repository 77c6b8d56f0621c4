// Finding a class by typing, or adding one.

import { element } from "./panel.js";

const MOST_SHOWN = 8;

/** Those that start with the text come first. A name that is not there yet comes last, as new. */
export function matches(classes, typed) {
  const text = typed.trim().toLowerCase();
  const rank = (name) => (name.toLowerCase() === text ? 0 : name.toLowerCase().startsWith(text) ? 1 : 2);
  const found = classes.filter((name) => name.toLowerCase().includes(text)).sort((a, b) => rank(a) - rank(b));
  const isNew = text && (!found.length || rank(found[0]) > 0);
  return [...found.slice(0, MOST_SHOWN), ...(isNew ? [typed.trim()] : [])];
}

export class Picker {
  constructor(root, classes, onPick, home) {
    Object.assign(this, { classes, input: root.querySelector("input"), list: root.querySelector("[role=listbox]") });
    const pick = (name) => {
      home.focus({ preventScroll: true });
      onPick(name);
    };
    for (const type of ["focus", "input"]) this.input.addEventListener(type, () => this.show(0));
    this.input.addEventListener("blur", () => {
      this.input.value = "";
      this.list.hidden = true;
    });
    this.input.addEventListener("keydown", (event) => {
      const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (by) event.preventDefault(), this.show(this.at + by);
      if (event.key === "Enter") pick(this.names[this.at]);
      if (event.key === "Escape") pick(null);
    });
    this.list.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      pick(this.names[[...this.list.children].indexOf(event.target)]);
    });
  }

  open() {
    this.input.focus();
  }

  show(at) {
    this.names = matches(this.classes(), this.input.value);
    this.at = (at + this.names.length) % this.names.length;
    this.list.hidden = !this.names.length;
    this.list.replaceChildren(...this.names.map((name, index) => element(
      "div", { role: "option", ariaSelected: index === this.at }, this.classes().includes(name) ? name : `Add “${name}”`,
    )));
  }
}
