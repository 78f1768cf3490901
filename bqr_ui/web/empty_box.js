// Presses a file box's own Remove buttons, which is the one public way to make Streamlit free its copies of the files.

export default function ({ data }) {
  const buttons = `.st-key-${data.box} [data-testid=stFileChipDeleteBtn] button`;
  const timer = setInterval(() => {
    const remove = document.querySelector(`${buttons}:enabled`);
    if (!remove) return;
    if (document.querySelectorAll(buttons).length === 1) clearInterval(timer);
    remove.click();
  }, 20);
  return () => clearInterval(timer);
}
