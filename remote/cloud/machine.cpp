#include "remote/cloud/machine.h"

#include "remote/cloud/quote.h"
#include "remote/cloud/reaper.h"
#include "remote/text.h"
#include "remote/tool.h"

#include <QFile>

namespace gpuci::remote {
namespace {

constexpr int mostAsks = 3;

KeyPair makeKeyPair(const Marker& rental)
{
    const QString file = folderOf(rental) + "/key";
    const ToolOutput made = runTool("ssh-keygen", {"-q", "-t", "ed25519", "-N", "", "-C", rental.name, "-f", file});
    QFile publicKey(file + ".pub");
    if (!made.succeeded || !publicKey.open(QIODevice::ReadOnly))
        throw Error(Step::Login, text("cannot make a key pair for the rental: {}", made.errors));
    return {file, QString::fromUtf8(publicKey.readAll()).trimmed()};
}

} // namespace

Machine::Machine(Account& account, const Order& order, const Marker& marker, const QString& target)
    : m_account(account)
    , m_steadfast(account.provider(), account.pace().unstoppable())
    , m_order(order)
    , m_intent({marker, account.provider(), {}, 0, target, account.identity()})
{
}

void Machine::create(const Offer& offer, const Notice& activity)
{
    if (m_key.file.isEmpty()) {
        m_key = makeKeyPair(m_rental);
        m_account.addKey(m_order, m_rental.name, m_key);
    }
    for (int attempt = 1;; ++attempt) {
        throwIfStopped(m_account.pace().stop);
        try {
            ask(offer);
            return;
        } catch (const VendorError& error) {
            if (error.kind == VendorError::Kind::Unsure) {
                activity(text("{} Looking whether it made the machine", error.what()));
                if (const auto found = m_account.lookFor(m_rental.name)) {
                    notice(*found);
                    return;
                }
            }
            m_rental.unanswered = false;
            m_intent.save();
            if (attempt == mostAsks || (error.kind != VendorError::Kind::Unsure && error.kind != VendorError::Kind::Unreached))
                throw;
            m_account.pace().pause(2);
        }
    }
}

void Machine::ask(const Offer& offer)
{
    m_rental.dollarsPerHour = offer.dollarsPerHour;
    m_rental.unanswered = true;
    m_intent.save();
    m_asked = QDateTime::currentDateTimeUtc();
    // Hanging up would not call the machine off. It would only lose its id.
    m_rental.instance = m_steadfast.create(m_order, offer, m_rental.name, m_key);
    m_intent.save();
}

void Machine::notice(const Instance& instance)
{
    m_rental.instance = instance.id;
    if (instance.dollarsPerHour > 0)
        m_rental.dollarsPerHour = instance.dollarsPerHour;
    if (std::exchange(m_rental.unanswered, false))
        m_intent.save();
}

SshAddress Machine::awaitLogin(const SshAddress& settings, const Notice& activity)
{
    const Access access{settings, m_key, folderOf(m_rental) + "/known_hosts"};
    return remote::awaitLogin(m_account, m_order, QString(m_rental.instance), access, [&](const Instance& instance) {
        notice(instance);
        if (!withinPrice(m_order, instance.dollarsPerHour))
            throw Unusable(text("{} instance {} turned out to cost {} an hour, which is above max_price.", m_rental.provider, instance.id,
                dollars(instance.dollarsPerHour)));
        activity(text("waiting for instance {} ({})", instance.id, instance.status.toLower()));
    });
}

std::optional<Bill> Machine::release()
{
    QString problem;
    bool existed = !m_rental.instance.isEmpty();
    try {
        existed = (m_asked.isValid() && terminate(m_steadfast, m_rental)) || existed;
        m_steadfast.removeKeys([&](const QString& name) { return name == m_rental.name; });
        forget(m_rental);
    } catch (const std::exception& error) {
        // The record stays, for the next start.
        if (existed || m_rental.unanswered)
            problem = m_rental.warning(error.what());
    }
    if (!existed && problem.isEmpty())
        return std::nullopt;
    return Bill{m_rental.instance.isEmpty() ? m_rental.name : m_rental.instance, m_rental.dollarsPerHour,
        static_cast<double>(m_asked.msecsTo(QDateTime::currentDateTimeUtc())) / 1000, problem};
}

} // namespace gpuci::remote
