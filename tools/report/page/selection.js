// What an address selects: the switches and cables to light, the switches to bring into view, and
// the lines to list.

function saying(heading, lines = []) {
  return { heading, lines, switches: new Set(), cables: new Set(), shown: new Set() };
}

function refusing(heading, lines) {
  return { ...saying(heading, lines), failed: true };
}

function partLink(part) {
  return linkTo(part.name || part.guid, { from: part.guid });
}

function portLink(node, port, text = `port ${port}`) {
  return node.cables.has(port) ? linkTo(text, { cable: `${node.guid}:${port}` }) : text;
}

function inPairs(list) {
  return Array.from({ length: list.length / 2 }, (_, pair) => list.slice(2 * pair, 2 * pair + 2));
}

async function inflate(base64) {
  const bytes = Uint8Array.from(atob(base64), letter => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

class Selector {
  static noEntry = 255;

  constructor(fabric, view) {
    Object.assign(this, { fabric, view, switches: fabric.switches });
  }

  async select(query) {
    const { finding, fault, cable, job, tree, from, to } = query;
    if (finding) return this.finding(this.fabric.findings[Number(finding)]);
    if (fault) return this.fault(this.view.faults[Number(fault)]);
    if (query.kind) return this.kind(query.kind);
    if (cable) return this.cable(...cable.split(":"));
    if (query.cables) return this.cableList(query.cables.split(","));
    if (job) return this.job(job.trim());
    if (tree) return this.tree(tree.trim());
    return this.ends(Object.entries({ from, to }).filter(([, name]) => name?.trim()));
  }

  ends(given) {
    const parts = [];
    for (const [field, name] of given) {
      const found = this.fabric.find(name, this.view);
      if (found.length === 0) return refusing(`No host or switch matches ${name}.`);
      if (given.length === 1) return this.parts(found);
      const choice = part => this.describePart(part, { ...Object.fromEntries(given), [field]: part.guid });
      if (found.length > 1) return refusing(`${name} is ambiguous. Choose one:`, found.map(choice));
      parts.push(found[0]);
    }
    return parts.length === 0 ? saying("") : this.route(...parts);
  }

  describePart(part, query = { from: part.guid }) {
    const lid = this.view.lids[part.column];
    const place = isHost(part) ? [", on ", partLink(this.switches[part.at]), ` port ${part.port}, ${part.rate}`] : [];
    return [linkTo(part.name || part.guid, query), `, ${part.guid}, ${lid ? `LID ${lid}` : "no LID"}`, ...place];
  }

  describePort(node, port) {
    const [host, way] = [node.hosts.get(port), node.cables.get(port)];
    if (host) return [`port ${port} to `, partLink(host)];
    if (!way) return [`port ${port}`];
    const cable = this.fabric.cables[way.cable];
    const routes = this.view.routes ? `, ${counted(this.view.routes[way.link], "route")}` : "";
    return [portLink(node, port), " to ", partLink(this.switches[way.peer]),
            ` port ${way.link % 2 ? cable.fromPort : cable.toPort}, ${cable.rate}${routes}`];
  }

  // A message of the audit, with a link for each switch, port and host in it.
  linked(text) {
    return this.fabric.mentions(text).flatMap(({ before, words, part, port }) => {
      if (!part) return [before, words ?? ""];
      return [before, !isHost(part) && part.cables.has(port) ? portLink(part, port, words)
                                                             : linkTo(words, { from: part.guid })];
    });
  }

  ports(heading, ports) {
    const selection = saying(heading);
    for (const [at, port] of ports) {
      const node = this.switches[at];
      selection.switches.add(at);
      selection.lines.push([partLink(node), " ", ...this.describePort(node, port)]);
      const way = node.cables.get(port);
      if (!way) continue;
      selection.cables.add(way.cable);
      selection.switches.add(way.peer);
    }
    return { ...selection, shown: selection.switches };
  }

  parts(parts) {
    if (parts.length === 1 && !isHost(parts[0])) return this.oneSwitch(parts[0]);
    const switches = new Set(parts.map(switchOf));
    return { ...saying(counted(parts.length, "match", "matches"), parts.map(part => this.describePart(part))),
             switches, shown: switches };
  }

  oneSwitch(node) {
    const ports = [...node.cables.keys(), ...node.hosts.keys()].sort((one, other) => one - other);
    const findings = node.findings.map(({ kind, index, text }) =>
      [linkTo(inWords(kind), { finding: index }), `: ${text}`]);
    return { ...this.ports(plainText(this.describePart(node)), ports.map(port => [node.index, port])),
             lines: [...findings, ...ports.map(port => this.describePort(node, port))],
             shown: new Set([node.index]) };
  }

  cable(guid, port) {
    const way = this.fabric.byGuid.get(guid)?.cables?.get(Number(port));
    if (!way) return refusing(`No cable joins port ${port} of ${guid} to a switch.`);
    const { from, fromPort, to, toPort } = this.fabric.cables[way.cable];
    const selection = this.ports("One cable, in both directions", [[from, fromPort], [to, toPort]]);
    selection.lines.push(...[from, to].map(at => this.describePart(this.switches[at])));
    return selection;
  }

  // The cables between two sets of switches, each given as its indices in base 36.
  cableList(sides) {
    const [near, far] = [0, 1].map(side => new Set(sides[side]?.split(".").map(at => parseInt(at, 36))));
    const cables = this.fabric.cables.filter(({ from, to }) => near.has(from) && far.has(to) || near.has(to) && far.has(from));
    cables.sort((one, other) => loadOf(other, this.view) - loadOf(one, this.view));
    return this.ports(`${counted(cables.length, "cable")}, the busiest first`, cables.map(cable => [cable.from, cable.fromPort]));
  }

  mentioned(heading, text, morePorts = []) {
    const mentions = this.fabric.mentions(text).filter(({ part }) => part);
    const ports = mentions.map(({ part, port }) => isHost(part) ? [part.at, part.port] : [part.index, port ?? 0]);
    return { ...this.ports(heading, [...ports, ...morePorts]), lines: [this.linked(text)] };
  }

  finding(finding) {
    if (!finding) return refusing("This report has no such finding.");
    const { kind, text, at, port, peer } = finding;
    const selection = this.mentioned(inWords(kind), text, this.portsOf(finding));
    const isOfOneSwitch = port === 0 && peer === null && selection.switches.size === 1 && this.switches[at];
    return { ...(isOfOneSwitch ? this.oneSwitch(this.switches[at]) : selection),
             heading: selection.heading, lines: selection.lines, findings: new Set([finding]) };
  }

  portsOf({ at, port, peer }) {
    return [[at, port], [peer, 0]].filter(([end]) => this.switches[end]);
  }

  kind(kind) {
    const findings = this.fabric.findings.filter(finding => finding.kind === kind);
    const ports = findings.flatMap(finding => this.portsOf(finding));
    return { ...this.ports(`${inWords(kind)}: ${findings.length}`, ports), findings: new Set(findings),
             lines: findings.map(({ text, index }) => [linkTo(text, { finding: index })]) };
  }

  fault(fault) {
    if (!fault) return refusing(`${this.view.name} tables have no such fault.`);
    const involved = fault.switches.map(each => this.fabric.byGuid.get(each.guid)).filter(Boolean);
    const selection = this.mentioned(inWords(fault.kind), fault.example, involved.map(part => [switchOf(part), 0]));
    if (fault.kind === "credit_loop") selection.lines = fault.example.split(/(?<=port \d+|VL \d+) -> /).map(step => this.linked(step));
    else selection.lines.push(...involved.map(part => this.describePart(part)));
    return { ...selection, failed: true };
  }

  async route(source, destination) {
    this.view.inflated ??= inflate(this.view.entries);
    const column = (await this.view.inflated).subarray(destination.column * this.switches.length);
    const hops = new Map();
    let [at, last] = [switchOf(source)];
    for (; at !== undefined && !hops.has(at); at = this.switches[at].cables.get(column[at])?.peer) {
      hops.set(at, column[at]);
      last = at;
    }
    const selection = this.ports(`From ${source.name} to ${destination.name}`, hops);
    if (column[last] === Selector.noEntry)
      selection.lines.splice(-1, 1, [partLink(this.switches[last]), ` has no entry for LID ${this.view.lids[destination.column]}.`]);
    if (last === switchOf(destination) && column[last] === (destination.port ?? 0)) return selection;
    selection.lines.push([at === undefined ? "The packet is lost here." : "The packet loops."]);
    return { ...selection, failed: true };
  }

  // An exact name wins over one in another case, and that over a part of a name.
  named(items, field, noun, text) {
    const wanted = text.toLowerCase();
    const found = [item => item.name === text || item.lid === Number(text), item => item.name.toLowerCase() === wanted,
                   item => item.name.toLowerCase().includes(wanted)]
      .map(matches => items.filter(matches)).find(some => some.length > 0);
    if (!found) return { refusal: refusing(`${this.view.name} tables have no ${noun} ${text}.`) };
    const names = [...new Set(found.map(item => item.name))];
    if (names.length === 1) return { found };
    return { refusal: refusing(`${text} is ambiguous. Choose one:`, names.map(name => [linkTo(name, { [field]: name })])) };
  }

  job(text) {
    const { found, refusal } = this.named(this.view.jobs, "job", "job", text);
    return refusal ?? { ...this.ports(`Job ${found[0].name}`, inPairs(found[0].ports)),
                        lines: found[0].lines.map(line => this.linked(line)) };
  }

  tree(text) {
    const { found, refusal } = this.named(this.view.trees, "tree", "multicast tree", text);
    if (refusal) return refusal;
    const ports = found.flatMap(tree => inPairs(tree.ports));
    const selection = this.ports("", ports);
    const hosts = ports.filter(([at, port]) => this.switches[at].hosts.has(port)).length;
    selection.heading = `${found[0].name || text}: ${counted(hosts, "host port")}, ` +
      `${counted(selection.switches.size, "switch", "switches")}, ${counted(selection.cables.size, "cable")}`;
    return selection;
  }
}
