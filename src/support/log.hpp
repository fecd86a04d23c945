#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace ibweave {

/// What a line of the log is about. Warnings are numbered from 100 and errors from 200. The plugin
/// prints the number, and opensm-ibweave(7) lists it, so no number may change its meaning.
enum class Notice : std::uint8_t {
    Information = 0,
    OfflineWarning = 100,  ///< One that the plugin has no cause to give.

    PluginIdle = 101,
    UcastCacheOff = 102,
    LmcTooSmall = 103,
    SettingIgnored = 104,
    GuidFileMatchesNothing = 105,
    UnknownRates = 106,
    FewerVls = 107,
    SlsAtRisk = 108,
    LinksStuck = 109,
    QosReplaced = 110,
    LmcKept = 111,
    LidsMoved = 112,
    ReservationsDropped = 113,
    NotRenumbering = 114,
    NothingBetweenSweeps = 115,
    StateUnreadable = 121,
    StateForOtherOptions = 122,
    StateOfOtherFabric = 123,
    EngineTakesOver = 124,
    UnsafeTransition = 125,
    LftsUnread = 126,
    SweepHadErrors = 127,
    StagesUnfinished = 128,
    CableSilent = 129,
    LeftToTheSweep = 130,
    RebalanceAdvised = 131,
    RebalanceDeclined = 132,
    FarAboveBound = 133,
    MulticastRebalanceAdvised = 134,
    RoutesWait = 135,
    SenderUnknown = 141,
    JobNodesMissing = 142,
    WrongRail = 143,
    DrainNotDone = 151,
    CableFlaps = 152,
    RestartNeeded = 153,
    SharpTreesStay = 154,
    DrainInherited = 155,
    DrainLapsed = 156,
    FewUplinks = 157,

    OtherOpenSmBuild = 201,
    CannotStart = 202,
    OptionIgnored = 203,
    GuidFileIgnored = 204,
    PolicyRefused = 205,
    PathsNotSteered = 206,
    JobsRefused = 207,
    LidsLeftToOpenSm = 211,
    PortsUnreachable = 212,
    SwitchesCutOff = 213,
    SwitchSick = 214,
    EnginePassedOver = 221,
    TreePassedOver = 222,
    RefusedToRoute = 223,
    RefusedGroup = 224,
    ForeignTreesUnsound = 225,
    StateNotLoaded = 231,
    StateNotSaved = 232,
    BalanceNotJudged = 233,
    RepairNotPrepared = 234,
    StatusNotSaved = 235,
};

constexpr bool is_error(Notice notice) {
    return notice >= Notice::OtherOpenSmBuild;
}

/// Takes one line, safe to print.
using Log = std::function<void(Notice, const std::string&)>;

inline void log_nothing(Notice /*notice*/, const std::string& /*line*/) {}

}  // namespace ibweave
