// What folium's markers and popups would otherwise fetch, so that a user's own work without a network.
// Where the real libraries load later, they replace these.

function standIn(pin, shadow) {
  const icon = L.icon({
    ...L.Icon.Default.prototype.options,
    iconUrl: pin,
    iconRetinaUrl: pin,
    shadowUrl: shadow,
  });
  L.Marker.mergeOptions({ icon });
  L.AwesomeMarkers = { icon: () => icon };
  window.$ = (html) =>
    html === document
      ? { ready: (run) => addEventListener("DOMContentLoaded", run) }
      : document.createRange().createContextualFragment(html.trim()).childNodes;
}
