#pragma once

#include "core/analysis/profile_sheet.h"
#include "views/results/view.h"

namespace gpuci::views {

class Table;

/// What bounds the selected case, over its counters or hot lines beside those of other GPUs, its variants and its baseline. Or its
/// timeline.
class ProfileView : public View {
public:
    explicit ProfileView(ResultSelection& selection);

protected:
    void refresh(bool rebuild) override;
    void forget() override;

private:
    enum class Page { Counters, Lines, Timeline };

    Page page() const { return static_cast<Page>(m_page->currentIndex()); }
    QWidget* makeSheet();
    void addReportButtons();
    /// The selected row, then the profiled ones that belong beside it.
    std::vector<const Row*> gather() const;
    const Row* firstProfiled() const;
    void showNothing();
    void showSentences();
    void fillTable();
    void fillLines();
    const Row* rowOf(const ProfileSheet::Column& column) const;

    Chooser* m_page;
    QCheckBox* m_allGpus;
    QCheckBox* m_variants;
    QCheckBox* m_baseline;
    QPushButton* m_profile;
    QPushButton* m_firstProfile;
    QPushButton* m_showProfiled;
    QPushButton* m_openFolder;
    QPushButton* m_copyPath;
    QLabel* m_sentence;
    std::array<Line*, 2> m_others;
    Table* m_table;
    Table* m_lines;
    QWidget* m_content;

    std::vector<const Row*> m_rows;
    ProfileSheet m_sheet;
    std::vector<size_t> m_shown; ///< Of the sheet's columns.
    QString m_report;
};

} // namespace gpuci::views
