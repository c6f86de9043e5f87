#include "core/project/order_reader.h"

#include "remote/cloud/credentials.h"

#include <cmath>

namespace gpuci {
namespace {

const QStringList allKeys{
    "gpu_count", "max_price", "max_lifetime", "image", "volume_size", "region", "ssh_key_name", "min_gpu_ram", "instance_name"};

double asPrice(const Node& node)
{
    const double price = asNumber(node);
    if (price == 0)
        throw InputError(node.where, "max_price must be above 0, in US dollars an hour. For no limit, leave it out.");
    return price;
}

std::chrono::seconds asLifetime(const Node& node)
{
    return std::chrono::seconds(std::llround(std::ceil(asSeconds(node))));
}

} // namespace

QStringList orderKeys(Provider provider)
{
    const QStringList common{"gpu_count", "max_price", "max_lifetime"};
    switch (provider) {
    case Provider::RunPod: return common + QStringList{"image", "volume_size"};
    case Provider::Lambda: return common + QStringList{"region", "ssh_key_name"};
    case Provider::VastAi: return common + QStringList{"image", "volume_size", "min_gpu_ram"};
    case Provider::Brev: return common + QStringList{"instance_name"};
    default: return {};
    }
}

void readOrder(Fields& fields, Target& target, QStringList& warnings)
{
    remote::Order order;
    order.gpu = asText(fields.require("gpu", text("the cloud target {}", target.name))).trimmed();
    fields.allow(allKeys);
    const Node* secret = fields.find("api_key");
    if (target.provider == Provider::FluidStack) {
        target.unsupported = "gpuci-app cannot rent from FluidStack, because the API that Python gpuci relied on cannot be confirmed. "
                             "Start the machine in FluidStack's console, and give this target \"provider: ssh\" with its host and user.";
        return;
    }

    const QString provider = providerName(target.provider);
    if (secret != nullptr)
        warnings << secret->where.describe(text("api_key is ignored, since project files get shared. Remove it, and {}.",
            target.provider == Provider::Brev ? "run \"brev login\"" : text("set {}", remote::keyVariable(provider))));
    const QStringList keys = orderKeys(target.provider);
    for (const QString& key : allKeys)
        if (const Node* node = fields.find(key); node != nullptr && !keys.contains(key))
            warnings << node->where.describe(text("{} has no effect with {}, which takes: {}", key, provider, keys.join(", ")));

    const auto read = [&](const QString& key, auto convert) { return keys.contains(key) ? fields.read(key, convert) : std::nullopt; };
    const auto positive = [](const Node& node) { return asCount(node, 1); };
    order.gpuCount = read("gpu_count", positive).value_or(order.gpuCount);
    order.maxPrice = read("max_price", asPrice);
    order.maxLifetime = read("max_lifetime", asLifetime).value_or(order.maxLifetime);
    order.image = read("image", asText).value_or("");
    order.region = read("region", asText).value_or("");
    order.volumeGigabytes = read("volume_size", [](const Node& node) { return asCount(node, 0); });
    order.minGpuGigabytes = read("min_gpu_ram", asNumber);
    order.sshKeyName = read("ssh_key_name", asText).value_or("");
    order.instanceName = read("instance_name", asText).value_or("");
    target.order = order;
}

} // namespace gpuci
