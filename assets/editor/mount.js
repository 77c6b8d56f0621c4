// Streamlit runs this file from a blob, where only absolute addresses can be imported. It calls it
// again whenever the data or the theme changes, and cleans up only when the page is left.
const editors = new WeakMap();

export default function ({ parentElement, data, ...streamlit }) {
  const root = parentElement.querySelector(".editor");
  if (!editors.has(root)) {
    const loading = import(new URL(data.module, location.href));
    editors.set(root, loading.then(({ default: Editor }) => new Editor(root, streamlit)));
  }
  editors.get(root).then((editor) => editor.configure(data));
  return () => editors.get(root).then((editor) => editor.close());
}
