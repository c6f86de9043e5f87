#pragma once

// The JSON of a row's profile.

#include "core/result/common_mappings.h"

namespace gpuci::json {

template <> struct Mapping<Span> {
    template <class Visitor> static void visit(Visitor& field, Span& span)
    {
        field.required("kind", Named{span.kind, spanKindNames});
        field("name", span.name);
        field("start", span.start);
        field("seconds", span.seconds);
        field("lane", span.lane);
        field("launch", span.launch);
        visitIfSet(field, "bytes", span.bytes);
    }
};

template <> struct Mapping<Timeline> {
    template <class Visitor> static void visit(Visitor& field, Timeline& timeline)
    {
        field("problem", timeline.problem);
        field("host_seconds", timeline.hostSeconds);
        field("seconds", timeline.seconds);
        field("busy_seconds", timeline.busySeconds);
        field("longest_gap", timeline.longestGap);
        field("kernels", timeline.kernels);
        field("copies", timeline.copies);
        field("streams", timeline.streams);
        visitIfSet(field, "cut_short", timeline.cutShort);
        field("spans", timeline.spans);
    }
};

template <> struct Mapping<HotInstruction> {
    template <class Visitor> static void visit(Visitor& field, HotInstruction& instruction)
    {
        field("text", instruction.text);
        visitIfSet(field, "share", instruction.share);
    }
};

template <> struct Mapping<Stall> {
    template <class Visitor> static void visit(Visitor& field, Stall& stall)
    {
        field("reason", stall.reason);
        field("share", stall.share);
    }
};

template <> struct Mapping<HotLine> {
    template <class Visitor> static void visit(Visitor& field, HotLine& line)
    {
        field("file", line.file);
        field("line", line.line);
        field("share", line.share);
        field("source", line.source);
        field("stall", line.stall);
        visitIfSet(field, "blamed", line.blamed);
        visitIfSet(field, "wasted_sectors", line.wastedSectors);
        visitIfSet(field, "bank_conflicts", line.bankConflicts);
        visitIfSet(field, "local_bytes", line.localBytes);
        visitIfSet(field, "threads", line.threads);
        field("instructions", line.instructions);
    }
};

template <> struct Mapping<Profile> {
    template <class Visitor> static void visit(Visitor& field, Profile& profile)
    {
        field("problem", profile.problem);
        field("kernel", profile.kernel);
        field("launches", profile.launches);
        field("seconds", profile.seconds);
        field("bound", profile.bound);
        field("report", profile.report);
        field("compute", profile.compute);
        field("memory", profile.memory);
        field("dram", profile.dram);
        field("l2", profile.l2);
        field("l1", profile.l1);
        field("tensor", profile.tensor);
        field("l1_hit_rate", profile.l1HitRate);
        field("l2_hit_rate", profile.l2HitRate);
        field("occupancy", profile.occupancy);
        field("occupancy_limit", profile.occupancyLimit);
        field("waves", profile.waves);
        field("load_efficiency", profile.loadEfficiency);
        field("store_efficiency", profile.storeEfficiency);
        field("bank_conflicts", profile.bankConflicts);
        field("stalls", profile.stalls);
        field("lines", profile.lines);
        field("bytes", profile.bytes);
        field("flops", profile.flops);
        visitIfSet(field, "double_precision", profile.doublePrecision);
        field("timeline", profile.timeline);
    }
};

} // namespace gpuci::json
