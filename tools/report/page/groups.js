// Finds the pods, rails, chassis and dragonfly groups. A group's children are switches or groups.

function makeGroup(label, children) {
  const members = children.flatMap(child => child.members ?? [child]);
  const levels = members.map(node => node.level);
  const group = { label, children, members, top: least(levels), bottom: greatest(levels), open: false };
  for (const child of children) child.parent = group;
  return group;
}

const inIndexOrder = nodes => [...nodes].sort((one, other) => one.index - other.index);
const connected = nodes => components(nodes, node => node.peers).map(inIndexOrder);
const nodeName = host => host.name.split(" ")[0];

// The boards of a director are named after it: "MF0;name:MCS8500/L06/U1", or "name S201A", or "name Line 3 Chip 1".
function chassisName(node) {
  const match = /^(?:MF\d+;)?(.+?)(?::[^/]*\/[LS]\d+\/U\d+|[- ][LS]\d{2,3}[AB]?| (?:line|spine) \d+ +chip \d+)$/i.exec(node.name);
  return match?.[1];
}

function findChassis(switches) {
  const isChassis = ([name, boards]) => name && new Set(boards.map(node => node.level)).size > 1;
  const found = [...groupBy(switches, chassisName)].filter(isChassis);
  const names = found.length > 0 ? withoutCommonStart(found.map(([name]) => name)) : [];
  return found.map(([, boards], place) => makeGroup(`Chassis ${names[place]}`, boards));
}

// The adapter that nearly all the hosts of some switches use, if their nodes have others elsewhere.
function railOf(nodes, portsByNode) {
  const hosts = nodes.flatMap(node => [...node.hosts.values()]);
  const adapters = hosts.filter(host => portsByNode.get(nodeName(host)).length > 1)
    .map(host => host.name.slice(nodeName(host).length).trim());
  const [adapter, count] = commonest(adapters);
  return adapter && count > 0.7 * hosts.length && new Set(hosts.map(nodeName)).size > 0.7 * hosts.length ? adapter : undefined;
}

// Rails that serve mostly the same nodes are one pod.
function podsOf(pieces, portsByNode) {
  const served = pieces.map(nodes => ({ nodes, rail: railOf(nodes, portsByNode),
    names: new Set(nodes.flatMap(node => [...node.hosts.values()].map(nodeName))) }));
  const share = (one, other) => one.rail && other.rail &&
    2 * [...one.names].filter(name => other.names.has(name)).length > Math.min(one.names.size, other.names.size);
  return components(served, one => one.rail ? served.filter(other => share(one, other)) : [])
    .map(rails => rails.sort((one, other) => inNaturalOrder(one.rail, other.rail)));
}

function groupPods(pods) {
  const railGroup = ({ nodes, rail }) => nodes.length === 1 ? nodes[0] : makeGroup(`Rail ${rail}`, nodes);
  if (pods.length === 1 && pods[0].length > 1) return pods[0].map(railGroup);
  return pods.map((rails, place) => makeGroup(`Pod ${place + 1}`, rails.length > 1 ? rails.map(railGroup) : rails[0].nodes));
}

// Top switches that share no switch below them are separate planes. Many planes are drawn as one.
function groupTop(top, name) {
  if (top.length < 2) return top;
  const planes = components(top, node => node.peers.flatMap(peer => peer.peers)).map(inIndexOrder);
  if (planes.length === 1 || planes.length > 4) return [makeGroup(name, planes.flat())];
  return planes.map((plane, place) => makeGroup(`${name} ${place + 1}`, plane));
}

function groupLoose(nodes) {
  return [...groupBy(nodes, node => node.level).values()].map(row =>
    row.length === 1 ? row[0] : makeGroup(row.some(node => node.hosts.size > 0) ? "Leaves" : "Switches", row));
}

// Without its top level and its chassis, a tree falls into pods.
function treeGroups({ switches, hosts }) {
  const chassis = findChassis(switches);
  const rest = switches.filter(node => !node.parent);
  const top = rest.filter(node => node.level === 0);
  const pods = podsOf(connected(rest.filter(node => node.level > 0)), groupBy(hosts, nodeName));
  const isLoose = rails => rails.length === 1 && rails[0].nodes.length === 1;
  return [...groupTop(top, switches.some(node => node.level > 1) ? "Cores" : "Spines"), ...chassis,
          ...groupPods(pods.filter(rails => !isLoose(rails))),
          ...groupLoose(pods.filter(isLoose).map(rails => rails[0].nodes[0]))];
}

const areGroups = pieces => pieces.length > 2 && pieces.every(nodes => nodes.length > 1);

function numberedGroups(pieces) {
  if (!areGroups(pieces)) return undefined;
  return pieces.map((nodes, place) => makeGroup(`Group ${place + 1}`, inIndexOrder(nodes)));
}

// The groups of a dragonfly+ are leaves under spines. The audit's levels follow its global cables too,
// and so are replaced.
function dragonflyPlusGroups({ switches }) {
  const levelOf = node => node.hosts.size > 0 ? 1 : 0;
  const pieces = components(switches, node => node.peers.filter(peer => levelOf(peer) !== levelOf(node)));
  if (!areGroups(pieces)) return undefined;
  for (const node of switches) node.level = levelOf(node);
  return numberedGroups(pieces);
}

// Islands are trees that only cables within a level join.
function islandGroups({ switches }) {
  return numberedGroups(components(switches, node => node.peers.filter(peer => peer.level !== node.level)));
}

// The ends of a local cable have the rest of their group as common neighbours; those of a global one have few.
function dragonflyGroups({ switches }) {
  const common = switches.map(node => {
    const peers = new Set(node.peers);
    return node.peers.map(peer => peer.peers.filter(other => peers.has(other)).length);
  });
  const isLocal = (node, place) => 2 * common[node.index][place] > greatest(common[node.index]);
  return numberedGroups(components(switches, node => node.peers.filter((_, place) => isLocal(node, place))));
}
