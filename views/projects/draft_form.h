#pragma once

#include "core/request/draft.h"

#include <QWidget>

namespace gpuci::views {

/// The fields of one drafted benchmark.
class DraftForm : public QWidget {
    Q_OBJECT

public:
    /// `references` are the kernels that it may be checked against.
    DraftForm(Draft draft, const QStringList& references, QWidget* parent = nullptr);

    /// As it is filled in now.
    const Draft& draft() const { return m_draft; }

private:
    QWidget* lineFor(QString& value, const QString& name, const QString& hint);
    QWidget* choiceFor(QString& value, const QString& name, const QStringList& choices, bool editable);
    QWidget* createArguments();

    Draft m_draft;
};

} // namespace gpuci::views
