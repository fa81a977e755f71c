// The Hosts section: tables of hosts and ports. A value that differs from the majority's is marked,
// and its row comes first.
"use strict";

/**
 * @template T
 * @typedef {{head: string, of: (item: T) => string | undefined, compared?: boolean}} Column
 */

/** @type {Column<Host>[]} */
const HOST_COLUMNS = [
  { head: "Host", of: (host) => host.name },
  {
    head: "Labels",
    of: (host) =>
      Object.entries(host.labels ?? {})
        .map((label) => label.join("="))
        .join(", "),
  },
  { head: "Kernel", of: (host) => host.kernel, compared: true },
  { head: "rdma-core", of: (host) => host.rdma_core, compared: true },
  { head: "fabcheck", of: (host) => host.version, compared: true },
  {
    head: "memlock",
    of: ({ kernel, memlock_bytes: limit }) =>
      kernel && (typeof limit === "number" ? formatBytes(limit) : "unlimited"),
    compared: true,
  },
  { head: "Ports", of: (host) => `${host.ports?.length ?? 0}`, compared: true },
  {
    head: "Note",
    of: (host) => (host.excluded ? "excluded" : host.cause && `${host.cause}: ${host.message}`),
  },
];

/** @type {Column<Port & Place>[]} */
const PORT_COLUMNS = [
  { head: "Port", of: labelOf },
  { head: "Fabric", of: (port) => port.fabric, compared: true },
  { head: "State", of: (port) => `${port.state} (${port.physical_state})`, compared: true },
  { head: "Rate", of: (port) => (port.rate_bps ? formatRate(port.rate_bps) : ""), compared: true },
  { head: "MTU", of: (port) => `${port.mtu || ""}`, compared: true },
  { head: "Driver", of: (port) => port.driver, compared: true },
  { head: "Board", of: (port) => port.board ?? "", compared: true },
  { head: "Firmware", of: (port) => port.firmware, compared: true },
  {
    head: "PCIe",
    of: ({ pcie }) => (pcie?.width ? `x${pcie.width}, ${pcie.speed_gts} GT/s` : ""),
    compared: true,
  },
  { head: "NUMA", of: (port) => `${port.numa_node ?? ""}`, compared: true },
  { head: "IOMMU", of: (port) => port.iommu ?? "", compared: true },
  { head: "PCI address", of: (port) => port.pci_address ?? "" },
  { head: "Interface", of: (port) => port.interface },
  {
    head: "Switch port",
    of: ({ switch_port: far }) => (far ? `${far.name ?? far.chassis} ${far.port ?? ""}` : ""),
  },
  { head: "LID", of: (port) => `${port.lid || ""}` },
  {
    head: "Addresses",
    of: (port) => port.addresses?.map((each) => `${each.address}/${each.prefix}`).join(" "),
  },
  { head: "Note", of: (port) => (port.left_out ? `left out: ${port.left_out}` : port.message) },
];

const allPorts = run.hosts.flatMap((host) =>
  (host.ports ?? []).map((port) => ({ ...port, host: host.name })),
);
const portsByName = [...groupBy(allPorts, (port) => `${port.device}:${port.device_port}`).values()];

/**
 * Each item's texts, and for each text that differs from the majority's, the majority's.
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[][]} groups  An item is compared only with the others in its group
 */
function compareFacts(columns, groups) {
  return groups.flatMap((items) => {
    const usual = columns.map((column) => {
      const values = [...groupBy(items.map(column.of).filter(Boolean), (value) => value)];
      const reported = values.reduce((sum, [, same]) => sum + same.length, 0);
      return column.compared
        ? values.find(([, same]) => same.length > reported / 2)?.[0]
        : undefined;
    });
    return items.map((item) => {
      const texts = columns.map((column) => column.of(item));
      const others = texts.map(
        (text, index) => (text && text !== usual[index] && usual[index]) || "",
      );
      return { item, texts, others };
    });
  });
}

/**
 * @template T
 * @param {Column<T>[]} all
 * @param {T[][]} groups
 * @param {(item: T) => boolean} wanted
 */
function factTable(all, groups, wanted) {
  const columns = all.filter((column) => groups.some((items) => items.some(column.of)));
  const lines = compareFacts(columns, groups).filter(({ item }) => wanted(item));
  lines.sort(
    (a, b) =>
      +b.others.some(Boolean) - +a.others.some(Boolean) ||
      `${a.texts[0]}`.localeCompare(`${b.texts[0]}`, "en", { numeric: true }),
  );
  const heads = columns.map((column) => column.head);
  return (
    lines.length > 0 &&
    table(heads, lines, ({ texts, others }) =>
      texts.map((text, index) => (others[index] ? el("mark", {}, text) : text)),
    )
  );
}

/**
 * The filter's words that name hosts add to each other, as do those that name devices or rails, and
 * a port must match both kinds. Other words are ignored.
 * @param {Place[]} places
 */
function placeFilter(places) {
  const rails = new Map(run.ends.map((end) => [end.label, end.rail]));
  const railNames = (/** @type {Place} */ place) => [
    place.device ?? "",
    rails.get(labelOf(place)) ?? "",
  ];
  const words = filterWords();
  const ofRails = words.filter((matches) => places.some((place) => matches(railNames(place))));
  const ofHosts = words.filter(
    (matches) => !ofRails.includes(matches) && places.some((place) => matches(namesOf(place))),
  );
  return (/** @type {Place} */ place) =>
    (!ofHosts.length || ofHosts.some((matches) => matches(namesOf(place)))) &&
    (!ofRails.length || ofRails.some((matches) => matches(railNames(place))));
}

function drawHosts() {
  const places = [...allPorts, ...run.hosts.map((host) => ({ host: host.name }))];
  const wanted = placeFilter(places);
  const hosts = new Set(places.filter(wanted).map((place) => place.host));
  const untested = run.untested.filter(wanted);
  return [
    el(
      "p",
      { class: "quiet" },
      "A value is ",
      el("mark", {}, "marked"),
      " if it differs from that of most hosts, or of most ports with the same name.",
    ),
    factTable(HOST_COLUMNS, [run.hosts], (host) => hosts.has(host.name)),
    factTable(PORT_COLUMNS, portsByName, wanted),
    untested.length > 0 &&
      table(["Untested", "State"], untested, (each) => [
        labelOf(each),
        each.left_out ? `left out: ${each.left_out}` : each.state,
      ]),
  ];
}
