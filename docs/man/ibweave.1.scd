ibweave(1)

# NAME

ibweave - route, audit and operate InfiniBand fabrics

# SYNOPSIS

*ibweave* _command_ [_fabric_] [_option_...]

# DESCRIPTION

*ibweave* assigns LIDs, computes the switches' unicast and multicast forwarding
tables (LFTs and MFTs), and proves any engine's tables complete and free of
credit loops. It also steers the OpenSM plugin, *opensm-ibweave*(7). The
commands for simulation and research are in *ibweave-research*(1).

*discover*, *serve* and *status --switches* read a subnet, and send it only Get
requests. *join* and *leave* ask its subnet administrator (SA). No other command
talks to it. Results go to standard output, and messages to standard error.

*--help* lists the commands, or after a command its options. *--version* prints
the version.

# NAMES

_fabric_ is the output of *ibnetdiscover*(8) or *iblinkinfo*(8), ibdiagnet's
db_csv or directory, a subnet list, an ibsim net file, or *-* for standard
input.

A _port_ is named by its GUID or GID, by one of its LIDs or by its description.
Failing those, its node's GUID or the first word of its description will do. For
*trace*, *whatif* and events, so will any part of a switch's description. An
ambiguous name is refused with a list of the candidates.

A _part_ is a switch, named by its description, GUID or LID, or a cable in the
form _switch_:_port-number_. A _list_ is a host list as Slurm spells it, such as
node[001-064].

# COMMON OPTIONS

## Fabric options

Every command that takes _fabric_ has these.

*--json*
	Print one JSON object.

*--subnet* _guid_
	Take the subnet that has a node or port with this GUID. Without it, a dump
	that holds several subnets is refused with a list of them.

*--node-name-map* _file_
	Use these names for the nodes. Switches are ordered by name, so give the map
	that OpenSM has in order to get the plugin's tables.

*--root-guids*, *--cn-guids*, *--io-guids* _file_
	These act as OpenSM's root_guid_file, cn_guid_file and io_guid_file do in
	*opensm-ibweave*(7).

## Tables

Where a command takes _tables_, name them in one of two ways.

*--tables* _directory_
	A directory that *route* or ibdiagnet has written, or OpenSM's cache
	directory under the plugin. Of SMs that share that, the one whose tables are
	for this fabric is taken, as it is for *--previous*.

*--lfts* _file_ [*--mcfdbs* _file_]
	Any engine's dumps of its LFTs and MFTs.

## Routing options

*route*, *replay* and *whatif* have these. *check* and *report* have the last
four.

*--engine* _name_
	Use the engine tree, dor, general, mlid or plain. The default is auto.

*--vls*, *--lanes* _n_
	Use up to _n_ virtual lanes (VLs), from 1, the default, to 8.

*--lmc* _n_|auto
	Give each host 2^_n_ LIDs. The default is the LMC that most hosts have, or
	for the mlid engine the one that its scheme needs, or a larger one that is
	on record.

*--renumber*
	Give out all LIDs afresh, by position.

*--previous* _directory_
	Keep the LIDs that are recorded there, and repair the tables. This may be
	OpenSM's cache directory. *replay* and *whatif* also take the engine, the
	number of VLs and the drains from it.

*--keep-trees*[=0]
	Leave multicast trees on their detours when cables return, which is the
	default. With *=0* they go back to those cables.

*--groups* _file_
	Route these multicast groups.

*--jobs* _file_
	Route for these jobs and storage servers.

*--steer-paths*
	For *route* and *replay*: route and measure the jobs on the LIDs that the
	plugin's option of that name gives each pair, and not on base LIDs.

*--ignore-speeds*
	Treat all links as equally fast, in the routes and in the figures.

*--threads* _n_
	By default there is one for each processor, up to 16. The tables do not
	depend on the number.

## Port options

The commands that talk to a subnet have these. They need root, or write access
to /dev/infiniband/umad\*.

*-C*, *--Ca* _name_; *-P*, *--Port* _n_
	Use this adapter and port. The default is the first active one.

*-y*, *--m-key* _key_
	The subnet's M_Key. *join* and *leave* need none.

*-t*, *--timeout* _milliseconds_; *--retries* _n_
	A request that has no answer after this time, by default 1,000 ms, is sent
	again up to _n_ times, by default 3.

## Cache options

The commands that ask a running plugin or service have these. They have to run on
its host.

*--cache* _directory_
	Its cache directory. The default is $OSM_CACHE_DIR if that is set, or else
	whichever of /var/cache/opensm and /var/lib/ibweave has the newer status.

*--sm-port* _guid_
	Of several subnet managers (SMs) that share the directory, ask this one.

# OPERATING A SUBNET

## discover

*ibweave discover* [_port options_] [*--out* _file_] [*--lfts* _file_] [*--mcfdbs* _file_] [*--lfts-file* _file_]

Reads the subnet by directed routes, and writes it in the format of
*ibnetdiscover*(8). *--lfts* and *--mcfdbs* save the switches' LFTs and MFTs
too. *--lfts-file* saves the LFTs by port GUID, as *serve* does, so that OpenSM's
file engine can load them whichever ports are there. It exits with 1 if it cannot
reach a subnet. If a node behind a live link does not answer, it writes what it
has found, names the ports that lead to the gap, and exits with 1.

## check

*ibweave check* _fabric_ [_tables_] [_option_...]

Verifies the tables, prints their faults and their figures beside ibweave's own,
and then audits the cabling. Without tables it audits only the cabling.

*--groups* _file_
	Check these multicast groups, in the place of those that *--tables* has
	stored. Each is taken to have one tree, on the multicast LID (MLID) that it
	names or that *route* would give it, unless the tables were made from just
	those groups. An MLID whose members are unknown is checked for duplicates
	and credit loops, but not for lost copies.

*--jobs* _file_; *--hosts* _list_
	Say what holds back these jobs, or the one job on these nodes. The second
	ignores all other jobs.

*--steer-paths*
	Measure the jobs on the LIDs that the tables' path selection gives each pair.

*--no-compare*
	Do not route the fabric for comparison.

*--plan* _file_
	Compare the cabling with an earlier dump, or a file in UFM's NDT format.
	This may be repeated.

*--write-plan* _file_
	Write the cabling as an NDT file.

*--csv* _file_
	Write every fault and flaw, with each end's name, GUID and port.

*--fail-on* _kind_,...
	Exit with 1 for flaws of these kinds too, or with *cabling* for all kinds.

## report

*ibweave report* _fabric_ [_tables_] *--out* _file_ [_option_...]

Writes the same audit as one HTML file, and exits as *check* does. It takes
*--groups*, *--jobs*, *--hosts*, *--steer-paths* and *--plan* as *check* does.
Without tables it shows ibweave's alone, and says that the site's were not checked.

## trace

*ibweave trace* _fabric_ _tables_ _source_ _destination_ [*--select-path*]

*ibweave trace* _fabric_ _tables_ *--group* _name_|_mlid_ [_source_] [*--groups* _file_]

The first form shows one route, to the LID that you name or else to the
destination's base LID. With *--select-path* it takes the LID that path
selection gives this source. With the tables in an SM's cache directory, that is
the LID which its SA gives.

The second form shows the copies of one multicast packet, from _source_ or from
the group's first sender. An MLID as the destination does the same. A group with
no name is called groups[0] and so on. Either form exits with 1 if the packet
does not arrive as it should.

## whatif

*ibweave whatif* _fabric_ [_routing options_] [_option_...]

Shows the repair for losing some parts together, and warns of those that SHARP's
trees may use. It exits with 1 if a drain cannot be done. If no part is named,
it ranks all single failures, for unicast only: by the hosts that are cut off,
and then by the load on the busiest link. Those that cut nobody off have a list
of their own. On a terminal, long runs draw a progress bar.

*--switch* _name_; *--cable* _switch_:_port_; *--host* _list_; *--drain* _part_
	Lose these, or drain them. Each may be repeated.

*--lfts* _file_
	Also count the routes between hosts that each part carries under these LFTs,
	which are dead until their engine has swept. The other figures remain those
	of ibweave's own tables.

*--top* _n_
	List this many failures in each list, by default 20. JSON has one list, by
	default of all.

*--sm*, *--manager* _port_; *--fail-on* cut-off|unsafe-transition
	These act as in *replay*.

*--shard* _i_/_n_ *--out* _file_
	Try only every _n_-th failure, from number _i_ on, and write the results for
	*merge* in *ibweave-research*(1).

# RUNNING THE PLUGIN OR THE SERVICE

## status

*ibweave status* [_cache options_] [*--json* | *--prometheus*] [*--out* _file_] [*--switches* [_port options_]]

Prints the status, and exits with 1 unless ibweave is in charge. It needs no
privilege but to read the cache directory. *--prometheus* prints metrics for the
node exporter's textfile collector, each with its own help text. *--out*
replaces a file atomically.

Without *--sm-port* and *--switches*, the metrics are for all SMs that share the
cache directory, and for the services whose own is directly inside it or, by
default, inside /var/lib/ibweave. If there are several, the label sm has the port
GUID or the service's directory. The exit code is then 0 only if one is in charge,
and each other is too or is a standby.

*--switches* reads all LFTs from the switches, compares them with ibweave's, and
exits with 1 if an entry differs. It can give a false alarm during a change.

## drain and undrain

*ibweave drain* _part_... [*--force*] [*--json*] [_cache options_] [*--policy* _file_] [*--wait* _seconds_]

*ibweave undrain* _part_... [the same options, without *--force*]

*drain* adds the parts to the policy that the status names, and waits for the
tables, by default for up to 120 seconds, and longer while their stages wait for
packets in flight. It exits with 0 only if no traffic passes any of them. It says when a multicast branch had to be cut, and warns of
a part that SHARP's trees may use.

It refuses, with the exit code 1 and the policy as it was, if a name is unknown,
if hosts would be cut off, or if a leaf or a subtree would be left with under
half of its uplinks. *--force* allows the last, and also a GUID or a cable that
is not in the fabric yet.

*undrain* ends the drains of the parts, also those of a former master. It warns
of a part that has none, and still exits with 0.

With *--wait 0* both return once the file is edited, and *drain* takes a GUID or
a cable that is yet to come. With *--policy* as well they need nothing to be
running, and judge nothing.

## rebalance

*ibweave rebalance* [*--accept-losses*] [*--json*] [_cache options_] [*--policy* _file_] [*--wait* _seconds_]

Raises the policy's number _rebalance_, and waits for the tables as *drain*
does. The subnet is routed afresh, which may blank entries for a moment.

With *--accept-losses*, the uplinks, leaves and hosts that are gone no longer
count as lost, in the status or for *drain*.

## preflight

*ibweave preflight* [*-F*|*--config* _opensm.conf_] [*-R*|*--routing-engine* _list_] [*--opensm* _program_] [*--guard*]

Loads the plugin into an OpenSM that only prints its version and opens no port,
and reads the plugin's options, policy and jobs. It exits with 1 if any of that
fails, if routing_engine has a misspelt name, if a second event_plugin_options
line drops the first, or if the jobs file is missing. It warns if the LMC would
move LIDs that guid2lid has on record. If routing_engine, or *-R* in its place,
names another engine, it exits with 0, so a broken plugin does not block a
rollback. A policy or jobs file that cannot be read within two seconds gets only
a warning. With *--guard* it only warns, and exits with 0, if routing_engine
lacks no_fallback or names another engine too.

The defaults are /etc/opensm/opensm.conf, or /etc/rdma/opensm.conf if only that
exists, and /usr/sbin/opensm. The units opensm and opensm@ run this with *--guard*
before each start.

## serve

*ibweave serve* *--lfts-file* _file_ [_port options_] [_option_...]

Keeps the LFTs for an SM's file engine up to date. It logs to standard error,
with the codes of *opensm-ibweave*(7).

*--lfts-file* _file_
	The SM's lfts_file.

*--reload* _command_
	A shell command that makes the SM sweep, and so load that file. By default a
	SIGHUP goes to the opensm of this host whose command line or configuration
	names that file, and no other port than the master's.

*--watch* _file_
	Scan as soon as this file changes. OpenSM writes opensm-subnet.lst into its
	dump_files_dir at each heavy sweep.

*--interval* _seconds_
	Scan this often in any case. The default is 10.

*--load-timeout* _seconds_
	Give up if the SM has not read the file by then. The default is 60.

*--cache* _directory_
	Keep the state and the status here. The default is /var/lib/ibweave.

*--policy*, *--jobs*, *--improve-jobs*, *--engine*, *--ignore-speeds*, *--threads*, *--stage-pause*, *--flap-hold*
	These act as the plugin's options of the same names. The name map and the
	GUID lists are given as for a _fabric_. The default policy is ibweave.policy
	in the cache directory.

The unit ibweave.service sets *--lfts-file* to /var/lib/ibweave/opensm-lfts.dump
and *--watch* to /var/log/opensm-subnet.lst. To change them or *--reload*, set
LFTS_FILE, WATCH or RELOAD in /etc/default/ibweave or /etc/sysconfig/ibweave.
Further options go into OPTIONS there.

## jobs

*ibweave jobs* *--slurm* *--out* _file_ [*--timeout* _seconds_] [*--follow* [*--interval* _seconds_] | *--wait* _seconds_ [_cache options_]]

Replaces the jobs in the file with those that *squeue*(1) lists for the local
cluster, and keeps its storage. It exits with 1 if there is no answer within the
timeout, by default 20 seconds. With *--follow* it asks again at each interval, by
default 2 seconds, and outlasts such failures. With *--wait* it exits with 1
unless the routes are in force by then. Each answer renews a hidden file beside the jobs file, from
which *status* takes the age of the list.

## topology

*ibweave topology* _fabric_ [*--yaml*] [*--out* _file_]

Writes Slurm's topology.conf for TopologyPlugin=topology/tree. Each node is
under the leaf of its first port, and the switches that join the same leaves
count as one.

With *--yaml*, or if the file's name ends in .yaml, it writes the same tree as
the topology.yaml of Slurm 25.05 and later. The topology is called fabric, and
is the cluster's default.

## groups

*ibweave groups* _fabric_ *--job* _name_ *--hosts* _list_ [*--spare*] [*--trees* _n_] [*--pkey* _key_]

*ibweave groups* *--job* _name_ *--remove*

*ibweave groups*

With no job, lists the policy's groups, those that removed jobs still have in
the SA, and how many MLIDs are left.

With a job, puts a multicast group for each port of each listed node into the
policy, with that port as its sender. The job's earlier rules are replaced, and
the rest of the policy is kept. The policy is found and waited for as by
*drain*, and with the same options.

It exits with 1, and leaves the policy as it was, if the job needs more MLIDs
than are neither in use nor promised to the policy's other groups. The plugin
says how many the SM has, and *--mft-size* _n_ lowers that number. If no plugin
follows that policy, only its rules are counted, against _n_ or 16,383.

*--spare* gives each tree a spare on other cables. With *--trees*, the senders
are dealt out among _n_ groups, which saves MLIDs: a switch's MFT may hold as
few as 1,024. *--pkey* is the groups' partition, by default 0xffff.

An MGID has the form ff12:4957:PKEY:J:J:J:S:T. The three J are a hash of the
job's name, S is 1 for a spare, and T counts the trees from 0 in the order of
the host list.

## join and leave

*ibweave join* [_mgid_...] [*--job* _name_ *--policy* _file_] [_port options_] [_option_...]

*ibweave leave* [_mgid_...] [*--job* _name_ [*--policy* _file_]] [_port options_] [_option_...]

Join or leave these groups, or all groups of a job in the policy or in a copy of
it. By default the command's own port joins, so it can be run under *srun*(1).
Both exit with 1 if the SA refuses anything, and both take *--json*.

*leave* also asks the SA for the job's groups, so it works after *groups*
*--remove*. It looks in its own port's partitions, or only in that of *--pkey*.
That takes one query, or one for each MLID where a long answer cannot arrive, as
under ibsim.

*--for* _guid_,...; *--fabric* _file_ *--hosts* _list_ [*--node-name-map* _file_]
	Ask on behalf of these ports or nodes. OpenSM allows that within a
	partition, but a port that has joined by itself has to leave by itself.

*--send-only*
	Join as a member that does not receive. *leave* then ends only that
	membership, and otherwise whichever the port has.

*--pkey*, *--qkey*, *--sl*, *--mtu*, *--rate*
	For *join*. The first makes the group with these, and later ones have to
	agree. A group of *groups* has its P_Key in its MGID. Without the last
	two, OpenSM takes the first member's own, and then refuses slower ports.

A membership lasts until it is left or its port goes down. Unlike the kernel's
own, it is not renewed when another SM takes over, so run *join* again then.

# ROUTING OFFLINE

## route

*ibweave route* _fabric_ [_routing options_] [_option_...]

Assigns LIDs, computes the tables, proves them sound and prints their figures.

*--out* _directory_
	Write the tables here. It may be the directory of *--previous*. *--compact*,
	*--stages* and *--ibdmchk* need this option.

*--lfts-file* _file_
	Write the LFTs for an SM's file engine to load, as *discover* does.

*--compact*
	Name each LID's owner in the first switch's LFT only. The file is then a
	seventh of the size.

*--mft-size* _n_
	The switches' MFTs hold _n_ MLIDs, from 0xc000 on. By default they hold all
	16,383.

*--no-merge*
	Exit with 1, rather than merge groups that do not fit.

*--rebalance*
	Keep the LIDs of *--previous*, but route afresh, unless that is worse.

*--drain* _part_
	Drain this part, and exit with 1 if that cannot be done or the fabric has no
	such part. Repeat it in each run for as long as the part is there and is to
	stay drained. The figures leave the part out.

*--stages*
	With *--previous*, also write the LFTs after each stage that changes some,
	except for the last, as stage-1.lfts and so on. To load them by hand, first
	make sure that any new cable is Active. Have the SM load them in order, and
	the file of *--lfts-file* last, and wait each time until the switches hold the
	file. The files name the ports by their GUIDs, and cannot carry multicast
	trees. A run without this option removes those of an earlier one.

*--ibdmchk*
	Also write the inputs of *ibdmchk*(1), which can give a second opinion on
	routes that use several VLs. Run the command below in the directory. Look
	for "no credit loops found" and not at the exit code, because ibdmchk 1.5.7
	crashes after its verdict. It checks base LIDs only, and it crashes before
	the verdict if *-a* is given with the last two files. opensm.psl can hold
	one service level for each adapter, so it has that of the first port.

```
ibdmchk -s opensm-subnet.lst -f opensm.fdbs -m opensm.mcfdbs \\
    -c opensm.psl -d opensm.slvl
```

## lids

*ibweave lids* _fabric_ *--tables* _directory_ [*--source* _port_|_list_] [*--multicast* [*--spare*]]

Lists the LID by which each host should address each other host under path
selection, for MPI libraries and job scripts. A line has the source's port GUID,
the destination's port GUID, and the LID in decimal. *--source* keeps only the
lines of those sources.

The _directory_ is one that *route --out* has written, or an SM's cache
directory. For the latter, the LIDs are those that its SA gives. Without
*ibweave.steer-paths=1* they are base LIDs, and a warning says so.

With *--multicast*, a line has a sender's port GUID, a group's name in quotes,
and the MLID for that sender. *--spare* gives the MLIDs of the spare trees
instead. Both need a directory of *route --out*.

## replay

*ibweave replay* _fabric_ [_later-fabric_...] [_routing options_] [_option_...]

Plays a fabric's history as the plugin would meet it, one sweep at each step. It
exits with 1 if a step has no sound tables. All dumps are read, and held in
memory, before the first step. A host that comes back rejoins its groups.

*--events* _file_
	What then happens to the last dump.

*--soak* _n_ [*--seed* _s_]
	Draw _n_ events at random instead, with about a dozen parts out at a time,
	and end with a step in which all return. Each step is printed as lines of an
	events file, so a soak can be replayed and cut down.

*--sm*, *--manager* _port_
	Where the SM runs. If the fabric splits, that part is routed, or by default
	the largest, and the hosts that are cut off are named. If the SM's own port
	is down, a standby is taken to take over.

*--out* _directory_ [*--compact*]
	Write each step's tables and its fabric.topo to step-1, step-2 and so on.

*--fail-on* _what_,...
	Exit with 1 too if a step has one of these, beside the step before.

	*cut-off*
		Hosts that still run are cut off from the SM.

	*lost-hosts*
		Hosts are gone, for whatever reason.

	*slower-links*
		A link runs at a lower rate.

	*cabling*
		A switch, or a cable between switches, has come or gone.

	*unsafe-transition*, *unsafe-mix*
		One of the stages can loop.

	*drain*
		A drain is refused, or waits. Each of the others takes this one in.

## generate

*ibweave generate* _shape_ _size_... [_option_...]

Prints a made-up fabric in the format of *ibnetdiscover*(8), for trying ibweave
out or for loading into ibsim. Sizes that leave a fabric in pieces are refused.

*--dead-links*, *--dead-switches*, *--dead-hosts* _n_
	Leave out this many. A number that would split the fabric is refused. A
	switch with hosts dies only if all switches have some. With one seed,
	_n_ + 1 faults of a kind include the first _n_.

*--half-filled*
	Leave each switch a seeded number of its hosts, from one to all. A node
	keeps all its adapters or none.

*--ports* _n_
	Add empty ports to each switch that has fewer than _n_.

*--scramble*
	Shuffle the GUIDs and the ports between switches.

*--seed* _s_; *--rate* _rate_
	The defaults are 1 and 4xEDR. ibsim 0.10 knows rates up to HDR.

These are the shapes.

*mport* _m_ _n_
	An m-port n-tree: a fat-tree of _n_ levels of switches with _m_ ports, and
	2(_m_/2)^_n_ hosts. It has the published port numbers.

*kary* _k_ _n_
	A k-ary n-tree of _k_^_n_ hosts.

*fattree*|*pgft* _children_ _parents_ [_parallel_]
	Any fat-tree, with a number for each level from the leaves up. So
	"24,12,8 1,12,4 1,1,3" has 24 hosts on each leaf, 12 leaves in each of 8
	subtrees, 12 parents for each leaf, and 4 for each middle switch over 3
	cables each.

*director* _edges_ _uplinks_ _chassis_ _cabling_ [_hosts_] [_boards_]
	Edge switches with 18 hosts by default, and _uplinks_ cables to each
	director. _boards_ are a director's line boards, its spine boards and the
	links between each two. The default, 18,9,2, makes 324 ports, and more
	cables than that are refused.

	_cabling_ says which board an uplink leads to. With *shifted*, uplink j of
	switch i leads to number i + j, counted round. With *blocks-*_n_, each _n_
	uplinks in order lead to the next one. Those two can give one board more
	than its share, and it then gets the ports that it needs. With *random*,
	each takes a free port, or a spine that its leaf does not have yet.

*sparse* _leaves_ _spines_ _uplinks_ _hosts_ [_cabling_]
	Two levels, in which each leaf reaches only some spines. The default cabling
	is blocks-1.

*islands* _count_ _cables_ cores|leaves _children_ _parents_ [_parallel_]
	Equal fat-trees with _cables_ cables between each two, which their cores or
	leaves take in turn.

*rails* _pods_ _nodes_ _rails_ _spines_ [_cores_] [_parallel_]
	Pods of nodes with an adapter on each rail, and a leaf for each rail and
	pod. With no _cores_, or 0, all leaves share the spines. Otherwise each rail
	has _spines_ spines, and the n-th spines of all rails share _cores_ cores. A
	leaf has _parallel_ cables to each of its spines.

*storage* _children_ _parents_ _hosts_ _uplinks_ [_levels_]
	A fat-tree with storage leaves, for each of which the last three lists have
	a number. Such a leaf is cabled in turn to the switches of its level, by
	default 2. With 0 uplinks, its hosts are cabled to those switches
	themselves. So "8,8,4 1,8,4 12,6 4,0 2,3" has a leaf of 12 hosts and 4
	uplinks under the middle switches, and 6 hosts on the cores.

*ring* _hosts_ _cables_; *pair* _hosts_ _hosts_ _cables_
	The hosts of each switch, and the cables of all hops or of each, as in
	"ring 20,4,12,0 2". A pair is a ring of two, which has one hop.

*torus*|*mesh*|*hyperx* _sides_ [_hosts_]; *hypercube* _dimensions_ [_hosts_]
	Such as "torus 8,8,8 2". _hosts_ is for each switch, by default 1.

*enhanced-cube* _cables_ [_hosts_]
	A hypercube with so many parallel cables in each dimension, such as
	"enhanced-cube 2,2,1,1 4".

*supercube*|*flexible*|*ieh* _switches_ [_hosts_]
	A Supercube, a Flexible Hypercube with seeded twins, or an Incrementally
	Extensible Hypercube. The names hold the published labels.

*dragonfly* _group-size_ _hosts_ _global-ports_
	One cable joins each two groups.

*dragonfly+* _leaves_ _spines_ _hosts_ _global-ports_
	The same, with two-level trees as groups.

*random* _switches_ _degree_ [_hosts_]
	A seeded, regular and connected graph.

# EXIT STATUS

*0*
	The job is done, and the tables are sound.

*1*
	The fabric or the tables have a fault, or the job cannot be done as asked.

*2*
	The usage is wrong, an input cannot be read, or an output cannot be written.

# SEE ALSO

*opensm-ibweave*(7), *ibweave-rehearse*(1), *ibweave-research*(1)

The manual is in /usr/share/doc/ibweave/docs. It has examples, and formats.md
there describes the files and the JSON.
