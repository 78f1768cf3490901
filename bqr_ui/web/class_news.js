// Runs the page again when its class has moved on. hosting/server.py answers.

const PAUSE = 1500;

export default function ({ parentElement, data, setTriggerValue }) {
  clearInterval(parentElement.asking);
  const asking = (parentElement.asking = setInterval(async () => {
    if (!parentElement.isConnected) return clearInterval(asking);
    if (document.hidden) return;
    const reply = await fetch(new URL(`../classes/${data.code}`, import.meta.url)).catch(() => null);
    const news = reply?.ok && (await reply.json());
    if (news && news[data.watched] !== data.seen && asking === parentElement.asking) setTriggerValue("news", true);
  }, PAUSE));
}
