// Presses a file box's own Remove button, which is the one public way to make Streamlit free its copy of the file.

export default function ({ data }) {
  const timer = setInterval(() => {
    const remove = document.querySelector(`.st-key-${data.box} [data-testid=stFileChipDeleteBtn] button:enabled`);
    if (!remove) return;
    clearInterval(timer);
    remove.click();
  }, 20);
  return () => clearInterval(timer);
}
