// The switches, hosts, cables and findings, and the search for them by name.

class Fabric {
  constructor(data) {
    this.hosts = data.hosts.map(([name, guid, at, port, otherGuid, rate], index) =>
      ({ name, guid, otherGuid, at, port, rate, column: index }));
    this.switches = data.switches.map(([name, guid, level, otherGuid], index) =>
      ({ name, guid, otherGuid, level, index, column: this.hosts.length + index,
         cables: new Map(), hosts: new Map(), findings: [] }));
    this.cables = data.cables.map(([from, fromPort, to, toPort, rate], index) =>
      ({ from, fromPort, to, toPort, rate, index }));
    this.parts = [...this.hosts, ...this.switches];
    this.byGuid = new Map(this.parts.map(part => [part.guid, part]));
    for (const host of this.hosts) this.switches[host.at].hosts.set(host.port, host);
    for (const { from, fromPort, to, toPort, index } of this.cables) {
      this.switches[from].cables.set(fromPort, { cable: index, peer: to, link: 2 * index });
      this.switches[to].cables.set(toPort, { cable: index, peer: from, link: 2 * index + 1 });
    }
    for (const node of this.switches)
      node.peers = [...new Set([...node.cables.values()].map(way => this.switches[way.peer]))];
    this.findings = data.findings.map(([kind, text, at, port, peer], index) => ({ kind, text, at, port, peer, index }));
    this.findings.forEach(finding => this.attach(finding));
    labelSwitches(this.switches);
  }

  attach(finding) {
    const node = this.switches[finding.at];
    node?.findings.push(finding);
    const cable = this.cables[node?.cables.get(finding.port)?.cable];
    if (cable) cable.flaw = finding.kind === "slow_link" || cable.flaw === "slow" ? "slow" : "misplaced";
    finding.isAbsentCable = Boolean(node && this.switches[finding.peer]) && cable?.from !== finding.peer &&
                            cable?.to !== finding.peer;
  }

  // The closest kind of match wins. A number with leading zeros is part of a name before it is a LID.
  find(text, view) {
    const wanted = text.trim().toLowerCase();
    const guid = "0x" + wanted.replace(/^0x/, "").replaceAll(":", "").padStart(16, "0");
    const lid = Number(wanted.replace(/^lid\s*/, ""));
    const hasGuid = part => part.guid === guid || part.otherGuid === guid;
    const hasLid = part => lid > 0 && view.lids[part.column] === lid;
    for (const matches of [
      part => wanted.startsWith("0x") && part.guid === guid,
      part => wanted.startsWith("0x") && hasGuid(part),
      part => part.name.toLowerCase() === wanted,
      part => part.name.toLowerCase().split(" ")[0] === wanted,
      part => !/^0\d/.test(wanted) && hasLid(part),
      part => part.label?.toLowerCase() === wanted,
      part => part.name.toLowerCase().includes(wanted),
      hasLid,
      hasGuid,
      part => wanted.length >= 4 && part.guid.endsWith(wanted),
    ]) {
      const found = this.parts.filter(matches);
      if (found.length > 0) return found;
    }
    return [];
  }

  // Splits a message of the audit at each `"description" (GUID) port N`.
  mentions(text) {
    const pattern = /("(?:[^"\\]|\\.)*" \((0x[0-9a-f]{16})\)(?: port (\d+))?)/;
    const pieces = text.split(pattern);
    return Array.from({ length: (pieces.length + 3) / 4 }, (_, place) => {
      const [before, words, guid, port] = pieces.slice(4 * place, 4 * place + 4);
      return { before, words, part: this.byGuid.get(guid), port: port && Number(port) };
    });
  }
}

function isHost(part) {
  return "port" in part;
}

function switchOf(part) {
  return isHost(part) ? part.at : part.index;
}

function loadOf(cable, view) {
  return view.loads ? Math.max(view.loads[2 * cable.index], view.loads[2 * cable.index + 1]) : 0;
}
