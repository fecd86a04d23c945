ibweave-research(1)

# NAME

ibweave-research - the commands of ibweave that simulate traffic and test theses

# SYNOPSIS

*ibweave* simulate|merge|schedule|classify|cubecast|embed|reproduce ...

# DESCRIPTION

These commands touch no subnet. *ibweave*(1) explains _fabric_, the options that
go with it, the routing options and the exit status. research.md in the manual
has the models and examples.

# THE SIMULATOR

*ibweave simulate* _fabric_ [_option_...]

Runs traffic through tables, flit by flit. It exits with 1 after a deadlock, and
prints the buffers that wait for each other. Tables that lose packets or let
them circle are refused.

## What is routed

The first three options may be repeated, and all are compared in one sweep.

*--tables* _directory_
	The tables that *route* has written, with their virtual lanes (VLs) and
	groups.

*--lfts* _file_ [*--mcfdbs* _file_]
	Any engine's dumps, on one VL.

*--scheme* _name_
	Real switches can run only the first of these.

	*ibweave*
		The default. The fabric is routed now, by the routing options other than
		*--previous*.

	*packet-copy*
		On a whole torus or mesh: dimension order, with multicast packets that
		list their destinations.

	*adaptive-escape*
		On the same: two escape VLs in dimension order, and a third on which a
		waiting packet may take either of its next two axes. It is for unicast
		only, and not for interleaved switching.

	*ordered-escape*
		The same three VLs, all in dimension order.

	*adaptive*
		On the same, for unicast on two VLs: wrap links first, then backward
		moves in any order, and then forward ones.

	*fault-tolerant*, *fault-tolerant-spare*
		On a k-ary n-tree with k up to 64: packets that list their destinations,
		and local detours. The second adds a broadcast tree of extra hardware,
		which is taken not to fail. Both use interleaved switching.

	*kary-mlid*, *hwm*, *hwm-one-root*
		That thesis's baselines, on a whole k-ary n-tree.

*--lose-switch* _name_[@_cycle_]; *--lose-cable* _switch_:_port_[@_cycle_]
	Give the fault-tolerant schemes faults, before or during the run. Flits that
	are crossing a part as it fails are lost. A fault that comes after a run has
	ended gets a warning.

*--base-lids*
	Use no path selection, even where the tables have it.

*--free-vls*, *--free-lanes* _n_
	Tables that are made for one VL get _n_, of which a packet takes the
	emptiest.

## The network

*--switching* _method_
	cut-through, the default, wormhole, store-and-forward, or interleaved, in
	which packets share an exit flit by flit.

*--flit-bytes* _n_; *--packet-flits* _n_
	The defaults are 64 and 32.

*--buffer-packets* _n_; *--buffer-flits* _n_
	The buffer of each VL, by default 8 packets. Only wormhole and interleaved
	switching allow less than a packet.

*--link-delay* _cycles_
	For flits and for credits. The default is 4.

*--switch-delay* _cycles_
	Before a flit can leave, overlapping with others. The default is 24.

*--route-delay*, *--host-delay*, *--start-up* _cycles_
	For each packet at the front of a buffer, before a message's first flit, and
	for which each send occupies its host. The defaults are 0.

*--multicast-first* _n_
	Multicast may overtake a waiting unicast this often. The default is 0, or 8
	for the fault-tolerant schemes.

*--vl-weights*, *--lane-weights* _n_,...
	The packets in each VL's turn, or the flits in wormhole switching. The
	default is 1.

*--priority-vl*, *--priority-lane* _n_
	Serve this VL before all others.

## The traffic

*--traffic* _pattern_
	Where messages go. Hosts are counted in name order.

	*uniform*
		To any other host, or with *--to-self* to any host. This is the default.

	*permutation*, *shift:*_distance_, *transpose*
		To one host for each source.

	*hotspot*[:_percent_]
		To the first host with that chance, by default 10, and else to any.

	*adjacent*[:_receivers_]
		To the next hosts, by default one.

	*multicast:*_receivers_
		To a random group for each source.

	*one-to-many:*_receivers_, *many-to-many:*_senders_,_receivers_
		To one random group.

	*job-rings*, *job-backward-rings*, *job-trees*, *job-all-to-all*, *job-xor*, *job-pairwise*
		As in the model of the jobs in *--jobs*. With that option the first is
		the default, and routes that are made here are made for the jobs. In the
		last two, each job stays in one random phase for a whole run, so take
		the mean of several runs.

	*groups*
		To the groups of *--groups*, or of the tables, from all their senders.

	*broadcast*, *allgather*, *all-to-all*
		To all other hosts, once: from the first, by multicast from all, or by
		unicast from all.

*--load* _x_,...; *--message-flits* _n_
	Each source starts messages at random times, and offers _x_ flits in a
	cycle. The defaults are 0.5 and one packet.

*--once*
	Each source sends one message at the start.

*--mode* shared|per-source|per-root
	The trees that a pattern's groups get. Stored tables have trees only for
	their own groups.

*--by-unicast*
	A sender sends to each receiver of a group in turn.

*--messages* _file_
	Send these messages instead. They are measured whole, and *--load* is
	ignored. The file has up to 20 million lines of cycle, source, destination
	and bytes. A group is one of *--groups* or of the tables.

```
0    node01  "node02 HCA-1"  4096
500  node01  group job-17    65536    # a comment
```

## Measurement

*--warm-up* _cycles_; *--cycles* _cycles_
	A run warms up, by default for 2,000 cycles, measures for 8,000, and drains.

*--seed* _s_; *--seeds* _n_
	Make _n_ runs for each point, from that seed on. The runs share all cores.

*--csv* _file_; *--svg* _file_
	Write a row for each point, or plot latency and throughput against the load.

*--shard* _i_/_n_ *--out* _file_
	Make only every _n_-th run, from number _i_ on, and write the results for
	*merge*, as JSON of format version 1.

## Output

*--json* gives *cycle_ns* and *points*, one for each routing and load. The first
point's keys are repeated at the top, where *deadlock* tells of any point. In CSV
and in the plot, a routing's name has backslash escapes for control characters,
and in CSV a leading ' if a spreadsheet could take it for a formula. The values
in a point are means over the seeds.

*routing*, *load*, *deadlock*, *deadlock_cycle*
	The last names the buffers that wait for each other. *load* is null for a
	fixed list of messages.

*offered*, *throughput*, *throughput_gbps*
	Flits for each host and cycle, counting each receiver, and the last in Gb/s
	for each host.

*latency_mean*, *latency_p50*, *latency_p99*, *latency_max*
	Cycles from a message's creation to its last flit at its last receiver.
	*latency_mean_ns* and *latency_p99_ns* have two of them in nanoseconds.
	*latency_copy_mean* takes each receiver by itself.

*job_pace*
	For the jobs' patterns, and not in CSV: flits in a cycle from each job's
	slowest sender, as the mean by nodes.

*messages*, *flits_lost*
	The messages that were measured, and the flits that were lost to faults or a
	deadlock, counting each receiver.

*link_use_mean*, *link_use_max*, *link_flits_per_delivered*
	Flits on the links between switches, in a cycle or for each one delivered.

*cycles*, *cycles_ns*
	The time until the last flit arrived, which is a collective's completion
	time.

*ci95*
	Half the 95% confidence interval of each measure in cycles and flits, or
	null for one seed.

# OTHER COMMANDS

## merge

*ibweave merge* _shard_... [*--json*] [*--csv* _file_] [*--svg* _file_] [*--top* _n_]

Prints the sweep of *simulate*, or the ranking of *whatif*, from its shards. It
refuses shards that leave a run or a failure out, or that were made with other
options or tables. It exits with 1 if a shard of *whatif* did so by *--fail-on*.

## schedule

*ibweave schedule* _fabric_ *--groups* _file_ [_option_...]

Turns multicasts into unicast sends. Each sender of each group makes one
multicast. A checker proves that each destination is reached once, and that no
host sends before it has received.

*--partition* _name_
	How the fabric is cut into blocks. Without this option, the command
	simulates candidates and keeps the fastest. Past ten million flits in all
	sends together it warns, and takes the first.

	*none*
		The hosts form one chain, which is halved again and again. On a grid
		that is U-torus or U-mesh.

	*leaves*, *subtrees*
		A block is the hosts of one switch, or of the leaves that have parents
		in common. As with *none*, only destinations pass messages on.

	*I*, *II*
		On a torus or mesh, the blocks are cubes. Hosts outside the group pass
		messages on too.

	*III*, *IV*
		The same on a torus. They send one way round each ring, which no LFT
		does, so they can only be simulated.

*--dilation* _n_
	The side of a cube, which must divide all sides. With *--partition* the
	default is the least possible. Without, it narrows the candidates to I and
	II.

*--balance* even|random|off [*--seed* _s_]
	A message's representative is the least used host, any host, or its source.
	With *--partition* the default is even. Without, it narrows the candidates.

*--tables* _directory_; *--lfts* _file_
	Time schedules on these tables, and not on fresh ones of ibweave's.

*--message-flits* _n_; *--start-up* _cycles_
	The defaults are 32 and 30. Each host makes one send at a time, and the
	network is the simulator's default.

*--simulate*
	Say how long the schedule takes. On a whole torus or mesh for which no
	tables are given, this uses the thesis's network, which can run III and IV
	too: dimension order and wormhole switching, with one cycle for a hop. The
	default schedule is then also no slower than *none* in that network.

*--threads* _n_
	Simulate the candidates in this many threads.

*--out* _file_; *--check* _file_
	Write the schedule, or take a stored one in the place of *--groups*.

*--json* gives *grid*, *partition*, *dilation*, *balance*, the numbers of
*multicasts*, *sends*, *relays* and *steps*, and one host's *most_sends*. After
weighing it lists the *candidates* with their *cycles* on the tables.
*--simulate* adds *cycles*, *latency_mean* and the *network*.

A schedule is a JSON file of *version* 2. Version 1 is the same, but only for
grids.

*grid*
	On a torus or mesh, a name such as "8x8 torus".

*hosts*
	For each: *guid*, *description*, *switch*, and on a grid its *place*. All
	else names hosts by their index here.

*multicasts*
	For each: *source*, *destinations*, and *sends* with *from*, *to*, *phase*
	(balance, distribute or collect) and *direction* (shortest, positive or
	negative). A host makes its sends in this order.

## classify

*ibweave classify* _fabric_

Gives the switches' graph its *type* of symmetry from I to VI, by whether it is
*regular*, *vertex_transitive* and *edge_transitive*. The other keys of its JSON
are *switches*, *edges*, *switch_orbits*, *edge_orbits*, *min_degree*,
*max_degree*, *diameter* and *connectivity*. Parallel cables count as one edge.

## cubecast

*ibweave cubecast* _fabric_ *--groups* _file_ [_routing options_] [*--method* _name_] [*--out* _directory_ [*--compact*]]

Builds a tree for each sender on an Incrementally Extensible Hypercube, by each
of the methods closest-image, lan and sheu-su. Those of *--method*, by default
the first, replace ibweave's own wherever the verifier passes them beside the
unicast routes.

*--json* gives the number of *trees*, the *links* and *depth* of all *methods*,
the *method*, and how many *passed*, with their *passed_mlids*.

## embed

*ibweave embed* _fabric_ [*--faulty* _name_]... [*--dead* _name_]... [*--method* _name_]

Places the ranks of a complete binary tree on a Flexible Hypercube. A faulty
switch takes no rank but still forwards, and a dead one does neither. The method
is table-lookup, the default, or bit-ordering: the order in which spares are
tried. It exits with 1 if it finds no placement.

*--json* gives *version* 1, the *dilation*, *congestion*, *expansion* and *load*
as a separate checker finds them, and *ranks*, each with its *rank*, *host*,
*switch* and the *path* from its parent.

## reproduce

*ibweave reproduce* [_name_...] [*--out* _directory_] [*--threads* _n_] [*--small*] [*--json*]

Tests the theses' claims, by default all, and writes the plots to the directory.
*--small* runs the same code on small fabrics in a few seconds, and its verdicts
say nothing of the claims.

*--json* gives *claims*, each with *name*, *claim*, *measured*, *verdict*,
*bound*, *seeds* and *settings*. A setting has *name*, *role*, *chosen_later*,
*claimed*, *mean*, *ci95*, *limit* and *result*.

# NOTES

What needs a graph's symmetries works only in a build with the bliss library.
That is *classify*, the experiment hypercube-types, and the recognition of a
hypercube variant whose switches are not named by their labels.

# SEE ALSO

*ibweave*(1)
