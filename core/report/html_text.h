#pragma once

// The parts of a page. Each takes plain text, and gives markup that shows it and does nothing else.

#include "core/analysis/changes.h"
#include "core/analysis/profile_sheet.h"
#include "core/report/tables.h"

namespace gpuci::report::markup {

QString classOf(Tone tone);

/// This alone takes markup. It gives nothing for no `content`.
QString section(const QString& title, const QString& content, const QString& aside = {});

/// One that sorts by any column. Nothing if it has no rows.
QString table(const Table& table);
QString tableSection(const Table& table);
QString facts(const std::vector<Fact>& facts);

/// With bars, and its notes beneath.
QString sheet(const ProfileSheet& sheet);
/// Side by side, in a fold.
QString revision(const Revision& revision, bool open);

} // namespace gpuci::report::markup
