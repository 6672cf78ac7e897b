// The background. It comes last and may never come, so nothing waits for it.

async function addBackground(map, { url, style, scripts, credit, deepest }) {
  const pane = "background";
  if (url)
    return L.tileLayer(url, { pane, attribution: credit, maxNativeZoom: deepest ?? 19, maxZoom: 30 }).addTo(
      map,
    );
  try {
    // The small style first: where it cannot be had, the large renderer is not fetched either.
    const answer = await fetch(style);
    if (!answer.ok) return;
    const sheet = await answer.json();
    // Without WebGL the layer would fail half added, and then break every move of the map.
    if (!element("canvas").getContext("webgl2")) return;
    for (const [src, integrity] of Object.entries(scripts)) {
      await new Promise((onload, onerror) =>
        document.head.append(
          element("script", { integrity, crossOrigin: "anonymous", src, onload, onerror }),
        ),
      );
    }
    L.maplibreGL({ pane, style: sheet, attributionControl: credit && { customAttribution: credit } }).addTo(
      map,
    );
  } catch {
    console.info("The map has no background: it could not be loaded.");
  }
}
