// Keep an open page level with the preview. Changed blocks are swapped in place, which is quicker
// than a reload and leaves folds and sliders as they are.
document.addEventListener("readystatechange", async () => {
  const article = (page) => page.querySelector("article");
  const surroundings = (page) =>
    [...page.querySelectorAll("title, head [href], head [src], nav a")]
      .map((element) => element.outerHTML)
      .join();

  // Make `live`, which was built as `old`, show `now`. Return false if only a reload can.
  function patch(live, old, now) {
    if (old.isEqualNode(now)) return true;
    if (!old.matches?.("article, section") || !old.cloneNode().isEqualNode(now.cloneNode())) {
      return swap([live], [now]);
    }
    const [lives, olds, nows] = [live, old, now].map((element) => [...element.childNodes]);
    if (lives.length !== olds.length) return false;
    if (nows.length === olds.length) return nows.every((each, k) => patch(lives[k], olds[k], each));
    // A block was added or removed. Keep those that are alike at both ends, but for one to swap.
    for (const drop of ["shift", "pop"]) {
      const end = drop === "shift" ? 0 : -1;
      while (olds.length > 1 && nows.length > 1 && olds.at(end).isEqualNode(nows.at(end))) {
        for (const blocks of [lives, olds, nows]) blocks[drop]();
      }
    }
    return swap(lives, nows);
  }

  function swap([first, ...others], blocks) {
    // Controls are set up as the page loads.
    if (!first || blocks.some((block) => block.querySelector?.("input, button"))) return false;
    first.replaceWith(...blocks.map((block) => document.importNode(block, true)));
    for (const block of others) block.remove();
    return true;
  }

  // No deferred script has touched the page yet.
  let built = article(document).cloneNode(true);
  const around = surroundings(document);

  async function updateInPlace() {
    const html = await (await fetch(location.pathname)).text();
    const page = new DOMParser().parseFromString(html, "text/html");
    const [old, now] = [built, (built = article(page))];
    // If the article is the same, a style sheet or a script may have changed.
    if (surroundings(page) !== around || old.isEqualNode(now)) return false;
    return patch(article(document), old, now);
  }

  const banner = Object.assign(document.createElement("p"), {
    style: "position:fixed;inset:auto 0 0;z-index:9999;margin:0;background:#a34d06;color:#fff;"
      + "text-align:center",
  });
  document.body.append(banner);

  // The server holds each question until it has news. A browser allows a host few connections, so
  // hidden tabs ask nothing.
  async function newsSince(state) {
    const asking = document.hidden ? null : fetch(`/preview-state?${encodeURI(state)}`);
    const reply = await asking?.catch(() => null);
    if (reply?.ok) return reply.text();
    return new Promise((resume) => setTimeout(resume, 300, state));
  }

  const [served] = performance.getEntriesByType("navigation")[0].serverTiming ?? [];
  for (let state = "", shown = served?.description; ; ) {
    if (!(state = await newsSince(state))) continue;
    const [build, notice] = state.split("|");
    if ((shown ??= build) !== build && !(await updateInPlace().catch(() => false))) break;
    [shown, banner.textContent] = [build, notice];
  }
  location.reload();
}, { once: true });
