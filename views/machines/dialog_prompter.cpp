#include "views/machines/dialog_prompter.h"

#include "remote/host.h"
#include "remote/text.h"
#include "views/common/background.h"
#include "views/common/widgets.h"
#include "views/theme/theme.h"

#include <QDialogButtonBox>
#include <QLineEdit>
#include <QPointer>
#include <QPushButton>
#include <QVBoxLayout>

namespace gpuci::views {
namespace {

/// Enter accepts it only if it has a field to type in.
QDialog* makeQuestion(QWidget* parent, const QString& name, const QString& title, const QList<QWidget*>& parts, const QString& verb)
{
    auto* dialog = new QDialog(parent);
    dialog->setObjectName(name);
    dialog->setWindowTitle(title);
    dialog->setMinimumWidth(480);
    auto* layout = new QVBoxLayout(dialog);
    layout->setContentsMargins(16, 16, 16, 12);
    layout->setSpacing(10);
    for (QWidget* part : parts)
        layout->addWidget(part);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    layout->addWidget(buttons);
    QPushButton* yes = buttons->addButton(verb, QDialogButtonBox::AcceptRole);
    yes->setObjectName("confirm");
    auto* field = dialog->findChild<QLineEdit*>();
    QPushButton* usual = field != nullptr ? yes : buttons->button(QDialogButtonBox::Cancel);
    usual->setDefault(true);
    buttons->button(QDialogButtonBox::Cancel)->setIcon({});
    (field != nullptr ? static_cast<QWidget*>(field) : usual)->setFocus();
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    return dialog;
}

QLabel* heading(const QString& words)
{
    QLabel* label = plainLabel(words);
    label->setFont(bold(label->font()));
    return label;
}

QLabel* verbatim(const QString& words, const QString& name)
{
    QLabel* label = plainLabel(words);
    label->setObjectName(name);
    label->setWordWrap(false);
    label->setIndent(16);
    label->setFont(fixedFont());
    return label;
}

QDialog* hostKeyDialog(QWidget* parent, const remote::UnknownHostKey& key)
{
    const QString kind = key.type.contains("ed25519") ? "ed25519" : key.type.contains("ecdsa") ? "ecdsa" : "rsa";
    return makeQuestion(parent, "hostKeyDialog", "Unknown Host Key",
        {heading(text("{} is not a known host.", key.host)), plainLabel(text("Its {} key has the fingerprint:", key.type)),
            verbatim(key.fingerprint, "fingerprint"), plainLabel("Trust it only if the machine itself shows the same for:"),
            verbatim(text("ssh-keygen -l -f /etc/ssh/ssh_host_{}_key.pub", kind), "command"),
            plainLabel("A key that you trust is added to your known_hosts.")},
        "Trust and Connect");
}

QDialog* secretDialog(QWidget* parent, const QString& words)
{
    auto* field = new QLineEdit;
    field->setEchoMode(QLineEdit::Password);
    field->setAccessibleName(words);
    return makeQuestion(
        parent, "secretDialog", "Log In", {heading(words), field, plainLabel("Your answer is never written to disk.")}, "Log In");
}

QDialog* priceDialog(QWidget* parent, const remote::Quote& quote)
{
    return makeQuestion(parent, "priceDialog", "Rent a Machine",
        {heading(text("Rent a machine for {}?", quote.target)), plainLabel(quote.describe() + '.'),
            plainLabel("It is terminated when the run ends, fails or is stopped. Watch keeps it until it has been idle for 5 minutes.")},
        text("Rent at {} an Hour", remote::dollars(quote.dollarsPerHour)));
}

} // namespace

DialogPrompter::DialogPrompter(std::shared_ptr<Questions> questions, std::stop_token stop, Asking asking)
    : m_questions(std::move(questions))
    , m_stop(std::move(stop))
    , m_asking(asking)
{
}

bool DialogPrompter::canAsk() const
{
    if (m_asking == Asking::Never)
        m_unanswered = true;
    return m_asking == Asking::Allowed;
}

bool DialogPrompter::trust(const remote::UnknownHostKey& key)
{
    const auto turn = awaitTurn();
    return turn && ask([key](QWidget* parent) { return hostKeyDialog(parent, key); }).has_value();
}

std::optional<QString> DialogPrompter::secret(const QString& question)
{
    const auto turn = awaitTurn();
    if (!turn)
        return std::nullopt;
    if (m_questions->passphrases.contains(question))
        return m_questions->passphrases[question];
    auto answer = ask([question](QWidget* parent) { return secretDialog(parent, question); });
    if (answer && question.startsWith("Passphrase for"))
        m_questions->passphrases[QString(question).remove(", again")] = *answer;
    return answer;
}

bool DialogPrompter::approve(const remote::Quote& quote)
{
    const auto turn = awaitTurn();
    return turn && ask([quote](QWidget* parent) { return priceDialog(parent, quote); }).has_value();
}

/// It holds nothing if the work was stopped first.
std::unique_lock<std::timed_mutex> DialogPrompter::awaitTurn() const
{
    std::unique_lock turn(m_questions->turn, std::defer_lock);
    while (!m_stop.stop_requested() && !turn.try_lock_for(remote::waitSlice)) { }
    return turn;
}

/// What was typed, or an empty text for a plain yes.
std::optional<QString> DialogPrompter::ask(const std::function<QDialog*(QWidget*)>& makeDialog)
{
    using Answer = std::optional<QString>;
    if (!canAsk())
        return std::nullopt;
    QWidget* window = m_questions->window;
    const auto shown = std::make_shared<QPointer<QDialog>>();
    Answer answer;
    try {
        answer = awaitAnswer<Answer>(window, m_stop, [=](const std::function<void(Answer)>& reply) {
            QDialog* dialog = *shown = makeDialog(window);
            QObject::connect(dialog, &QDialog::finished, dialog, [dialog, reply](int result) {
                const auto* field = dialog->findChild<QLineEdit*>();
                reply(result == QDialog::Accepted ? Answer(field != nullptr ? field->text() : QString()) : std::nullopt);
            });
            dialog->setAttribute(Qt::WA_DeleteOnClose);
            dialog->setModal(true); // also over another dialog, whose work may be what asks
            dialog->show();
        });
    } catch (const remote::Cancelled&) {
        // Not thrown on: a server's own question is asked from inside libssh2.
        QMetaObject::invokeMethod(
            window,
            [shown] {
                if (*shown)
                    (*shown)->reject();
            },
            Qt::QueuedConnection);
    }
    if (!answer)
        m_unanswered = true;
    return answer;
}

} // namespace gpuci::views
