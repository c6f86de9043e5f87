#include "remote/cloud/quote.h"

#include "remote/text.h"

namespace gpuci::remote {

QString Quote::describe() const
{
    const double most = dollarsPerHour * static_cast<double>(lifetime.count()) / 3600;
    return text("{} from {} at {} an hour, for at most {} ({})", machine, provider, dollars(dollarsPerHour), span(lifetime), dollars(most));
}

QString dollars(double amount)
{
    const QString fine = text("${:.3f}", amount);
    return amount < 1 && !fine.endsWith('0') ? fine : text("${:.2f}", amount);
}

QString span(std::chrono::seconds time)
{
    return time.count() < 120 ? text("{} s", time.count()) : text("{} min", std::chrono::round<std::chrono::minutes>(time).count());
}

} // namespace gpuci::remote
