# OpenSM loads only a plugin that was built for its own upstream version.
%global opensm_version %(grep -soP '"OpenSM \\K[0-9.]+' %{_includedir}/infiniband/opensm/osm_version.h || echo 0)
%global units ibweave.service ibweave-metrics.service ibweave-metrics.timer ibweave-jobs.service
%global opensm_cache %{_localstatedir}/cache/opensm
%global saved_cache %{_localstatedir}/cache/opensm-ibweave
%global __provides_exclude ^libibweave[.]so
# Debian's rpm has none of the macros for systemd or CMake.
%{!?_unitdir:%global _unitdir %{_prefix}/lib/systemd/system}

Name:           ibweave
Version:        0.1.0
Release:        1%{?dist}
Summary:        Route, audit and simulate InfiniBand fabrics
License:        BSD-2-Clause
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  cli11-devel
BuildRequires:  cmake >= 3.25
BuildRequires:  fmt-devel
BuildRequires:  gcc-c++
BuildRequires:  json-devel
BuildRequires:  ninja-build
BuildRequires:  opensm-devel >= 3.3.23
BuildRequires:  pkgconf-pkg-config
BuildRequires:  rdma-core-devel
BuildRequires:  scdoc
BuildRequires:  systemd-rpm-macros
BuildRequires:  zlib-devel
# The service reloads the SM with pkill.
Recommends:     procps-ng

%description
This command reads a live subnet or a dump of one. It proves any engine's
forwarding tables complete and free of credit loops, measures their balance,
draws them, and computes tables of its own. It also replays faults and
simulates traffic flit by flit.

%package -n opensm-ibweave
Summary:        Verified routing engine plugin for OpenSM
Requires:       %{name}%{?_isa} = %{version}-%{release}
Requires:       opensm = %{opensm_version}
Suggests:       ibsim

%description -n opensm-ibweave
This plugin gives the InfiniBand subnet manager its LIDs, unicast tables and
multicast tables, for fat-trees, tori and any other topology, and proves them
sound before any reaches a switch.

Installing it neither configures nor restarts OpenSM.

%prep
%autosetup

%build
%set_build_flags
# Full debugging information would double the time and memory of the build.
CXXFLAGS="$CXXFLAGS -g1" cmake -S . -B build -G Ninja \
    -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_LIBDIR=%{_lib} \
    -DSYSTEMD_UNIT_DIR=%{_unitdir} -DIBWEAVE_TESTS=OFF -DIBWEAVE_BLISS=OFF \
    -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
cmake --build build %{?_smp_mflags}

%install
DESTDIR=%{buildroot} cmake --install build
# The plugin is no library to link to, but OpenSM looks for it in the dynamic linker's directories.
mkdir %{buildroot}%{_libdir}/ibweave
mv %{buildroot}%{_libdir}/libibweave.so %{buildroot}%{_libdir}/ibweave/
ln -s ibweave/libibweave.so %{buildroot}%{_libdir}/
rm -r docs/man

%check
build/tools/ibweave generate mport 8 3 --dead-links 5 >build/fabric.topo
build/tools/ibweave route build/fabric.topo --out build/tables
build/tools/ibweave check build/fabric.topo --tables build/tables

# No scriptlet applies the presets, as they might enable the units.
%if %{defined systemd_preun}
%preun
%systemd_preun %{units}
%endif

# The old opensm package removes its cache directory after an upgrade too, and without its state the
# plugin routes afresh. A link puts each copy in place whole, and never over a newer file.
%global copy_missing %{expand:
local function copy_missing(from, to)
    for _, name in ipairs(posix.dir(from) or {}) do
        if name:match("^ibweave.*[.]state$") or name:match("^ibweave.*[.]status$") then
            posix.mkdir(to)
            local old, interim = from .. "/" .. name, to .. "/." .. name .. ".rpm"
            local input, output = assert(io.open(old, "rb")), assert(io.open(interim, "wb"))
            posix.chmod(interim, posix.stat(old, "mode"))
            assert(output:write(input:read("*a")))
            assert(output:close())
            input:close()
            posix.link(interim, to .. "/" .. name)
            os.remove(interim)
        end
    end
end}
%global forget_saved %{expand:
for _, name in ipairs(posix.dir("%{saved_cache}") or {}) do
    posix.unlink("%{saved_cache}/" .. name)
end
posix.rmdir("%{saved_cache}")}

%triggerun -n opensm-ibweave -p <lua> -- opensm
%copy_missing
%forget_saved
-- An error here would keep the old opensm package installed.
local saved, reason = pcall(copy_missing, "%{opensm_cache}", "%{saved_cache}")
if not saved then print("cannot save ibweave's state: " .. reason) end

%triggerpostun -n opensm-ibweave -p <lua> -- opensm
%copy_missing
copy_missing("%{saved_cache}", "%{opensm_cache}")
%forget_saved
if posix.access("/usr/sbin/restorecon", "x") then
    os.execute("/usr/sbin/restorecon -iR %{opensm_cache}")
end

%postun -n opensm-ibweave -p <lua>
-- The first trigger also runs when this package goes, but the second does not.
%forget_saved

%files
%license LICENSE
%doc README.md docs examples
%{_bindir}/ibweave
%{_datadir}/bash-completion/
%{_mandir}/man1/ibweave.1*
%{_unitdir}/ibweave*

%files -n opensm-ibweave
%{_bindir}/ibweave-rehearse
%{_libdir}/ibweave/
%{_libdir}/libibweave.so
%{_mandir}/man1/ibweave-rehearse.1*
%{_mandir}/man7/opensm-ibweave.7*

%changelog
* Sat Dec 26 2026 ibweave developers <ibweave@ibweave.invalid> - 0.1.0-1
- The command and the OpenSM plugin.
