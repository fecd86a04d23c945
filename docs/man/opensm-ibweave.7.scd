opensm-ibweave(7)

# NAME

opensm-ibweave - the ibweave routing engine for OpenSM

# SYNOPSIS

```
event_plugin_name ibweave
routing_engine ibweave,no_fallback
```

# DESCRIPTION

The plugin gives *opensm*(8) its LIDs and the switches' unicast and multicast
forwarding tables (LFTs and MFTs), and proves them sound before any reaches a
switch. It is tested under ibsim, and has not run on hardware. It is in the package
opensm-ibweave.

Installing it changes no route. To use it, put the lines above into
/etc/opensm/opensm.conf and restart OpenSM. Run *ibweave preflight* before the
restart, and *ibweave status* after it. A complete configuration is in
/usr/share/doc/ibweave/examples/production.

OpenSM finds plugins by name and not by path, so libibweave.so has to be in a
system directory or on OpenSM's LD_LIBRARY_PATH. It refuses a plugin that was
built for another version, so rebuild the plugin when OpenSM is upgraded. If the
version is the same but the structures are laid out otherwise, it is the plugin
that refuses to load or to route. *ibweave preflight* finds another version or
main structure. Those of switches, ports, groups and MADs are checked in a
sweep. If only those differ that repairs at the trap and quick joins need, the
plugin routes without those two, and logs IBW115.

# OPTIONS

They go into *event_plugin_options*, with spaces between them. All plugins share
that line, and *of several such lines only the last counts*. An unknown key or a
bad value is an error in the log, and the default is used.

These options are read again at every heavy sweep, such as the one that SIGHUP
asks for. If any option is bad, none is reloaded.

*ibweave.policy=*_file_
	Read drains, requests to rebalance, and the senders and weights of multicast
	groups from this file. It is watched, and needs no signal. Removing this
	option needs a restart. The default is in the cache directory; see FILES.

*ibweave.jobs=*_file_
	Route for the jobs and storage servers in this file. It is watched too.

*ibweave.improve-jobs=0*
	Leave running jobs on their routes. By default they are moved, at most once
	a minute, to routes that are clearly faster. That drops no packet, but can
	reorder some.

*ibweave.flap-hold=*_seconds_
	Hold a flapping cable out of service this long for each flap, from 0, which
	turns damping off, to 3,600. The default is 5. From its second flap on, a
	cable is also held for twice the longest time that it has stayed up between
	two flaps.

*ibweave.stage-pause=*_milliseconds_
	Wait this long between any two stages of a change, from 5 to 10,000. By
	default a stage waits 5 ms while traffic is being lost, or if it cannot
	conflict with the packets in flight. Otherwise it waits for their lifetime.

*ibweave.trap-repair=0*
	Leave each fault to OpenSM's sweep. By default a lost cable or switch is
	repaired as soon as its trap comes.

*ibweave.rejoin-time=*_seconds_
	After a restart or a takeover, keep the multicast trees that the switches
	hold for this long, from 0 to 3,600, while their members join again. The
	default is 60.

*ibweave.keep-trees=0*
	Take multicast trees back to each cable that returns, though members then
	miss packets. By default they stay on their detours until a rebalance.

*ibweave.ignore-speeds=1*
	Treat all links as equally fast.

*ibweave.threads=*_n_
	Route and verify in up to _n_ threads. The default is one for each
	processor, up to 16. They sleep between sweeps, and if the system refuses
	one, the work goes on without it.

These would move LIDs, rewrite all tables or set other hooks, so the log says
that a change needs a restart.

*ibweave.engine=*_name_
	Use the engine tree, dor, general, mlid or plain. The default is auto.

*ibweave.vls=*_n_, *ibweave.lanes=*_n_
	Use up to _n_ virtual lanes (VLs), from 1, the default, to 8. This needs
	"qos TRUE". The plugin then replaces the SL-to-VL tables, and gives all VLs
	equal weight in arbitration. It warns, and uses one VL, if qos is off, a
	switch has no SL-to-VL tables, a QoS policy file exists, or a partition has
	"sl=". It uses no more than max_op_vls, or than any port between switches is
	capable of. If that number changes, the fabric is routed afresh, unless it
	has no use for more than one VL.

*ibweave.lmc=*_n_|auto
	Give each host 2^_n_ LIDs. The default is OpenSM's lmc.

*ibweave.renumber=1*
	Give out all LIDs afresh at each start, but not on taking over from another
	subnet manager (SM). This breaks running jobs.

*ibweave.multicast-sl=*_n_
	Give service level (SL) _n_, from 1 to 15, VL 1 to itself on every port that
	has two VLs or more. This needs "qos TRUE" and *ibweave.vls=1*. Any other SL
	that the site maps to VL 1 moves to VL 0. VL 1 becomes the only entry of the
	high-priority arbitration table, and the other VLs share the low-priority
	table equally. qos_high_limit still says how much VL 1 may send before the
	others get a turn.

*ibweave.steer-paths=1*
	With an LMC above 0, the subnet administrator (SA) answers a query for one
	path with the base LIDs. With this option, a query that names a source and a
	destination by GID gets the LIDs that path selection gives this pair, and no
	other path. A LID that the query itself names is kept. A pair keeps its LIDs
	while other parts go and come, until a rebalance. Jobs are routed and
	measured on these LIDs.

# OPENSM'S SETTINGS

*root_guid_file*
	These switches are the top of the tree. A host stands for its switch.

*cn_guid_file*
	Only these hosts count when the top of the tree is sought.

*io_guid_file*
	These hosts do not count for that. They are balanced as storage.

*guid_routing_order_file*
	These hosts are balanced as storage too.

*node_name_map_name*
	These names are used, and switches are ordered by them.

Only the tree engine seeks a top, and the log names each file that the engine in
use ignores. The files are read whenever they change. But a repair keeps the
order of the switches that it finds, so ask for a rebalance after you have
changed one. A file that cannot be read is an error in the log, and routing goes
on without it.

*reassign_lids*
	This acts as *ibweave.renumber=1*.

*lmc_esp0*
	This is followed.

*packet_life_time*, *head_of_queue_lifetime*
	A packet is taken to wait at each switch for the longer of these two. One
	that has no limit does not count, and if neither has one, 2.1 seconds do.

*sweep_on_trap*
	If this is off, faults are still repaired at their traps, and no sweep is
	asked for unless that fails. The console's *sweep off* stops both.

*max_wire_smps*
	A repair at a trap has this many SMPs on the wire, up to 64.

*use_ucast_cache*
	This is turned off, because cached tables would bypass the verifier.

*honor_guid2lid_file*
	This is turned on when a standby takes over, because OpenSM would otherwise
	discard the plugin's LIDs. If you set it yourself, the file is read again at
	that moment, and counts for more than the LIDs that the ports have. Only then
	are hosts that are switched off certain to keep their LIDs. So keep the file
	in step with the master's, because a stale copy moves LIDs.

These are ignored, with a warning: ids_guid_file, port_search_ordering_file,
port_prof_ignore_file, hop_weights_file, lfts_file, lid_matrix_dump_file,
torus_config, max_reverse_hops, scatter_ports and port_shifting.

Partitions work as under any engine. OpenSM sets the P_Keys, and ibweave routes
all ports alike, so partitions share links. By default all routes are proven on
one VL, and stay free of loops under any SL-to-VL tables, so the plugin leaves
the QoS settings alone. *ibweave.vls* and *ibweave.multicast-sl* override some,
and a warning lists them.

# WHEN SOMETHING FAILS

The plugin gives OpenSM no LFTs and no multicast tree that the verifier has not
passed. A port without a LID is the one fault that it lets through, with
IBW212, so that the other ports are still routed. If an engine does not suit the
fabric, stops with an error, or gives LFTs that are faulty or that no proven
stages lead to, it is passed over for the next. mlid is followed by tree, dor by
general, and plain comes last. So a fabric under mlid that gets a cable for
which an m-port n-tree has no place is routed by tree until that cable is gone.

If all engines fail, the plugin refuses to route. With no_fallback, OpenSM then
leaves the tables and ports as they are, and tries again. The SA goes on
answering from the last good tables, and joins are routed on them. OpenSM logs
"ibweave tables configured" in that case too, after the error. Without
no_fallback, OpenSM installs minhop's tables, which can have credit loops. If
only the stages are lacking, the last good tables stay in either case.

Routes leave a link that OpenSM calls unhealthy, unless hosts need it. Such a
link stays Active, so it is treated like a drained one.

# THE LOG

Each of the plugin's lines in OpenSM's log begins with "ibweave:". At OpenSM's
verbose level, each multicast group that is routed has a line too.

"engine tree routed ..."
	These LFTs are chosen.

"topology: ..."
	The engine, the reason for it and the number of VLs. This is repeated only
	when the engine or that number changes.

"repaired: ..." or "routed afresh: ..."
	What has to be sent to the switches.

"repaired at the trap, in 0.012 s"
	The hosts' routes and the multicast trees go round the parts that are lost.

"stage 2 of 3 waits 5.369 s for the packets in flight"
	The subnet is up meanwhile, and no traffic is being lost.

"the discovery is older than a fault"
	That sweep writes nothing, and another follows.

"written in ..."
	The switches have confirmed the change.

"starting from the tables in ..."
	After a restart, the state file could be read.

"read 320 LFT blocks from the switches"
	The subnet was running. A line with "routing afresh" may then be overruled
	by "the switches' LFTs pass for ibweave's own, so those are kept".

"rebalanced 256 groups"
	A rebalance has chosen the multicast trees anew.

Every warning and error ends with a code, such as [IBW131]. A code keeps its
meaning in all later releases, so it is the best thing for an alert to match.

## Warnings

*IBW101* "loaded, but idle"
	routing_engine does not name ibweave, so another engine is routing.

*IBW102* "use_ucast_cache is turned off"
	Remove that setting from opensm.conf.

*IBW103* "at LMC 0 the mlid engine has one path to each host"
	Set *ibweave.lmc=auto*, or choose another engine.

*IBW104* "... is ignored by engine tree"
	One of OpenSM's settings, as listed above, has no effect.

*IBW105* that a GUID list matches nothing
	The file for roots, compute nodes or I/O nodes names no node of this
	fabric.

*IBW106* "cables of unknown rate are taken to be as fast as those around them"
	A port reports a rate past XDR, or none.

*IBW107* "routing on at most 1 of the 4 lanes asked for"
	The rest of the line says what forbids more VLs.

*IBW108* "on 2 VLs the loss of a switch changes the SLs of paths"
	Allow as many VLs as the line says, or reconnect the jobs after such a
	loss.

*IBW109* "2 cables between switches did not become Active"
	Routes avoid them meanwhile. OpenSM's own errors name the cause.

*IBW110* "ibweave.multicast-sl overrides qos_sl2vl"
	Those QoS settings do not hold as they are written.

*IBW111* "LMC 2 is kept, since it is in use"
	*ibweave.lmc=auto* would choose a larger LMC, but only when you renumber.

*IBW112* "3 ports get another LID"
	Connections to those ports break.

*IBW113* "3 absent ports lose their reserved LIDs"
	The LIDs have run out. Those ports get others when they return.

*IBW114* "not renumbering"
	This SM is taking over a running subnet, so the LIDs stay.

*IBW115* "faults and joins are left to OpenSM's sweeps"
	This OpenSM differs from the one that the plugin was built for, or has no
	thread to spare. Repairs and joins take longer, and OpenSM is held up while a
	stage waits. Rebuild the plugin.

*IBW121* "routing afresh: ..."
	The state file is damaged or of a later release. Most LFT entries change,
	unless those in the switches can be kept.

*IBW122* "routing afresh, as the earlier tables were made for another engine or number of VLs"
	The options have changed, or fewer VLs can be used.

*IBW123* "routing afresh, as the earlier tables know fewer than half of the switches"
	The state is that of another fabric, or of a small part of this one.

*IBW124* "engine general takes over"
	A fault has made dimension order impossible.

*IBW125* "written in ...; unsafe"
	A stage of multicast trees could not be proven.

*IBW126* "the tables could not all be read"
	The fabric changed while they were being read. It is discovered again.

*IBW127* "the sweep had errors"
	Some switch or port did not take its settings. OpenSM's own errors name the
	cause, and its next sweep is a heavy one.

*IBW128* "the change stops at a proven stage"
	A switch went out of reach among the writes, or a link did not become
	Active. The next sweep goes on.

*IBW129* "cable ... was not discovered, though it may be Active"
	An SMP was lost during discovery. Routes keep off the cable, and OpenSM
	takes it out of Active until a later sweep finds it.

*IBW130* "a fault is left to a sweep", or "a change is left to a sweep"
	The rest of the line says why it could not be made between sweeps.

*IBW131* "a rebalance would lower the load on the busiest link", or "raise the bandwidth of random permutations"
	Rebalance when the jobs allow it.

*IBW132* "the unicast tables are not rebalanced"
	Fresh LFTs would be worse. Both sets of figures follow.

*IBW133* "the busiest link has a load of ..., 2.8 times the lower bound"
	The search found nothing much better. On rings and tori, more VLs help.

*IBW134* "a rebalance would lower the multicast load on the busiest link"
	Faults have moved multicast trees. Rebalance when the jobs allow it.

*IBW135* "some routes wait for a rebalance"
	A part has returned, but its routes could return only by blanking entries or
	cutting a multicast branch. Rebalance when the jobs allow it.

*IBW141* "policy: groups[0] lets all members send"
	A sender in that rule is not in the fabric, or its name is ambiguous.

*IBW142* "job "4711" has nodes that are not in the fabric"
	Or they have a port down, or are named as storage. The rest of the job is
	routed.

*IBW143* "on the wrong rail"
	That adapter is cabled to the leaf of another rail.

*IBW151* "the drain of ... is refused", or "waits for a rebalance"
	The part still carries traffic. Do not pull it.

*IBW152* "cable ... has flapped 2 times"
	It is held out of service for a while. Check the cable.

*IBW153* "a restart is needed for ibweave.vls=2"
	That option has changed in opensm.conf, but is not in force.

*IBW154* "switch ... has a SHARP aggregation node"
	The part is drained of ibweave's routes, but not of SHARP's trees. Make sure
	that no job's tree uses it before you pull it.

*IBW155* "a former master has drained ..."
	The part stays out of service until *ibweave undrain* ends that.

*IBW156* "the policy lists ..., but another master has put it back into service"
	The part carries traffic. Run *ibweave drain* or *ibweave undrain* on it.

*IBW157* "under half of the uplinks are in service"
	Drains or faults have taken most of a leaf's or a subtree's bandwidth.

## Errors

*IBW201* "built for another build of OpenSM"
	Rebuild the plugin. If OpenSM's log cannot be found, this line goes to
	standard error and syslog.

*IBW202* "cannot start"
	The plugin is not loaded. The cause follows.

*IBW203* "option ... is ignored", or "ibweave.multicast-sl is ignored"
	Correct the option. Its default is used meanwhile.

*IBW204* "root_guid_file is ignored"
	That file, or another list of GUIDs, cannot be read.

*IBW205* "the last good policy stays in force"
	The policy file's line and fault follow, or that it is a pipe or takes too
	long to read.

*IBW206* "path queries are not steered"
	The SA answers PathRecord queries as it would without the plugin.

*IBW207* "the last good jobs stay in force"
	The cause follows, as for the policy.

*IBW211* "LIDs are left to OpenSM: ... LMC 5 would fit"
	OpenSM numbers the ports itself, at its own lmc, and routing goes on.
	*ibweave.lmc* and *ibweave.renumber* are not tried again until a restart.

*IBW212* "ports that cannot be reached: 1; ... has no LID"
	All other ports are routed.

*IBW213* "2 switches are cut off"
	They get no routes.

*IBW214* "switch ... does not confirm its LFT", or "does not answer"
	Routes go round that switch, and the rest of the fabric is repaired as
	usual. The plugin and the service both log this. Reset the switch, or
	drain and replace it. Its routes come back when it answers again.

*IBW221* "engine mlid is passed over", or "a repair is passed over"
	The next engine or repair is tried.

*IBW222* "the balanced tree of group 0xc001 is passed over"
	A plainer tree is tried.

*IBW223* "refused to route"
	No engine gave sound LFTs with proven stages, or the line ends in out of
	memory. See WHEN SOMETHING FAILS.

*IBW224* "refused to route a group"
	That group has no routes.

*IBW225* "with the SM's trees, the tables have a fault"
	Only *ibweave serve* says this.

*IBW231* "routing afresh: ..."
	The state could not be loaded, as for want of memory.

*IBW232* "the state is not saved"
	The next start will route from an older state, or afresh.

*IBW233* "the balance is not judged"
	The tables are installed, but no advice on them can be given.

*IBW234* "the next repair will be slow"
	It could not be prepared, as for want of memory.

*IBW235* "the status is not saved"
	*ibweave status* says stalled, or finds no status.

# FILES

These are in OpenSM's cache directory, which is usually /var/cache/opensm.

ibweave.state
	The tables that a restart or a takeover begins with. It is written after
	each sweep and at exit, and replaced atomically. If it is missing or
	damaged, that is logged, and costs no LID.

ibweave.topo
	The fabric of that state, by which *ibweave drain* judges a drain.

ibweave-GUID.policy
	The policy of the SM whose port has that GUID, unless *ibweave.policy* names
	another. It counts as empty until it is made.

ibweave.status
	What *ibweave status* prints.

SMs for several subnets may share the directory. The first to lock .ibweave.lock
there gets ibweave.state. Each other one logs the name of its own file, which
has its port GUID in it, and keeps to that file from then on.

# BUGS

OpenSM's hop tables are not computed, as nothing needs them. The hop counts in
opensm.fdbs are therefore wrong, while opensm-lfts.dump is right.

LIDs are set through OpenSM's guid2lid database, tables are read and written
through its own request functions, and PathRecord queries are steered by
replacing the SA's handler. OpenSM promises none of these as an interface.

# SEE ALSO

*ibweave*(1), *ibweave-rehearse*(1)

The manual is in /usr/share/doc/ibweave/docs. Begin with start.md.
