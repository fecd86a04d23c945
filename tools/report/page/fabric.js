// The fabric and its tables, and the searches in them. A search gives a Selection:
// {switches: Set of numbers, cables: Set of numbers, lines: text to list}.

class Fabric {
  constructor(data) {
    this.switches = data.switches.map(([name, guid, level], index) =>
      ({ name, guid, level, index, cables: new Map(), hosts: new Map() }));
    this.hosts = data.hosts.map(([name, guid, at, port], index) => ({ name, guid, at, port, index }));
    this.cables = data.cables.map(([from, fromPort, to, toPort, rate], index) =>
      ({ from, fromPort, to, toPort, rate, index }));
    for (const host of this.hosts) this.switches[host.at].hosts.set(host.port, host);
    for (const { from, fromPort, to, toPort, index } of this.cables) {
      this.switches[from].cables.set(fromPort, { cable: index, peer: to, link: 2 * index });
      this.switches[to].cables.set(toPort, { cable: index, peer: from, link: 2 * index + 1 });
    }
  }

  // The closest kind of match wins: GUID or LID, whole name, first word, any part.
  find(text, view) {
    const wanted = text.trim().toLowerCase();
    const guid = "0x" + wanted.replace(/^0x/, "").padStart(16, "0");
    const parts = [...this.hosts, ...this.switches];
    for (const matches of [
      part => part.guid === guid || (isHost(part) && view.lids[part.index] === Number(wanted)),
      part => part.name.toLowerCase() === wanted,
      part => part.name.toLowerCase().split(" ")[0] === wanted,
      part => part.name.toLowerCase().includes(wanted),
    ]) {
      const found = parts.filter(matches);
      if (found.length > 0) return found;
    }
    return [];
  }

  describePort(at, port, view) {
    const node = this.switches[at];
    const host = node.hosts.get(port);
    const way = node.cables.get(port);
    if (host) return `${node.name} port ${port} to ${host.name}`;
    if (!way) return `${node.name} port ${port}`;
    const load = view.routes ? `, ${view.routes[way.link]} routes` : "";
    return `${node.name} port ${port} to ${this.switches[way.peer].name}, ${this.cables[way.cable].rate}${load}`;
  }

  selectPorts(ports, view) {
    const selection = saying();
    for (const [at, port] of ports) {
      selection.switches.add(at);
      selection.lines.push(this.describePort(at, port, view));
      const way = this.switches[at].cables.get(port);
      if (!way) continue;
      selection.cables.add(way.cable);
      selection.switches.add(way.peer);
    }
    return selection;
  }

  selectParts(parts, view) {
    if (parts.length === 1 && !isHost(parts[0])) {
      const [{ index, cables, hosts }] = parts;
      const ports = [...cables.keys(), ...hosts.keys()].sort((one, other) => one - other);
      return this.selectPorts(ports.map(port => [index, port]), view);
    }
    const selection = saying();
    for (const part of parts) {
      selection.switches.add(isHost(part) ? part.at : part.index);
      selection.lines.push(`${part.name}, ${part.guid}` + (isHost(part)
        ? `, LID ${view.lids[part.index]}, on ${this.switches[part.at].name} port ${part.port}` : ""));
    }
    return selection;
  }

  async selectRoute(source, destination, view) {
    view.inflated ??= inflate(view.entries);
    const column = (await view.inflated).subarray(destination.index * this.switches.length);
    const hops = new Map();
    let at = isHost(source) ? source.at : source.index;
    while (at !== undefined && !hops.has(at)) {
      hops.set(at, column[at]);
      at = this.switches[at].cables.get(column[at])?.peer;
    }
    const selection = this.selectPorts(hops, view);
    const arrives = at === undefined && hops.get(destination.at) === destination.port;
    if (!arrives) selection.lines.push(at === undefined ? "The packet is lost here." : "The packet loops.");
    return selection;
  }

  selectTree(text, view) {
    const trees = view.trees.filter(tree => tree.name === text || tree.lid === Number(text));
    if (trees.length === 0) return saying(`These tables have no multicast tree ${text}.`);
    const ports = trees.flatMap(({ ports }) =>
      Array.from({ length: ports.length / 2 }, (_, pair) => ports.slice(2 * pair, 2 * pair + 2)));
    const selection = this.selectPorts(ports, view);
    const hosts = ports.filter(([at, port]) => this.switches[at].hosts.has(port)).length;
    selection.lines = [`${text}: ${hosts} host ports, ${selection.switches.size} switches, ` +
                       `${selection.cables.size} cables`];
    return selection;
  }
}

function isHost(part) {
  return "port" in part;
}

function saying(...lines) {
  return { switches: new Set(), cables: new Set(), lines };
}

async function inflate(base64) {
  const bytes = Uint8Array.from(atob(base64), letter => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
