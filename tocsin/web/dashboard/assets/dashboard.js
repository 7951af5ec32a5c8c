// What only the browser can do: remember the theme, and put many shapes on a map in one message.
const root = document.documentElement;
root.dataset.theme = localStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

// Leaflet reads a string as HTML, so every name reaches it as a node.
const textNode = (text) => Object.assign(document.createElement("span"), { textContent: text });

window.tocsin = {
  switchTheme() {
    localStorage.theme = root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
  },

  follow(id) {
    const { map, $el } = getElement(id);
    map.attributionControl.setPrefix(false);
    L.control.scale({ imperial: false, position: "bottomright" }).addTo(map);
    map.zoomControl?.setPosition("topright");
    new ResizeObserver(() => map.invalidateSize().fire("moveend")).observe($el);
  },

  viewport(id) {
    const { map } = getElement(id);
    const [{ lat, lng }, { x, y }] = [map.getCenter(), map.getSize()];
    return { lat, lon: lng, zoom: map.getZoom(), width: x, height: y, rem: parseFloat(getComputedStyle(root).fontSize) };
  },

  fit(id, bounds, options) {
    getElement(id).map.invalidateSize({ pan: false }).fitBounds(bounds, options);
  },

  draw(id, name, shapes) {
    const element = getElement(id);
    const layers = shapes.map(({ type, at, classes: className, text, tip, key, radius_km, rank }) => {
      const options = { className, interactive: Boolean(key), keyboard: false, zIndexOffset: rank * 1000 };
      const layer = {
        box: () => L.rectangle(at, options),
        ring: () => L.circle(at, { ...options, radius: radius_km * 1000 }),
        outline: () => L.geoJSON(JSON.parse(at), options),
        mark: () => L.marker(at, { ...options, icon: L.divIcon({ className, html: textNode(text), iconSize: null }) }),
      }[type]();
      if (tip) layer.bindTooltip(() => textNode(tip), { direction: "top", offset: [0, -10], opacity: 1 });
      return layer.on("click", () => element.$emit("pick", key));
    });
    const groups = (element.map.groups ??= {});
    groups[name]?.remove();
    groups[name] = L.layerGroup(layers).addTo(element.map);
  },
};
