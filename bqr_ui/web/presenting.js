// Marks the body for the style sheets. A body:has() rule would restyle the whole page at every change in it.

export default function ({ data }) {
  if (data.page) document.body.dataset.presenting = data.page;
  else delete document.body.dataset.presenting;
}
