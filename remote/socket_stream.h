#pragma once

#include "remote/host.h"

#include <sys/types.h>
#include <utility>

namespace gpuci::remote {

class Descriptor {
public:
    explicit Descriptor(int number = -1)
        : m_number(number)
    {
    }

    Descriptor(Descriptor&& other) noexcept
        : m_number(std::exchange(other.m_number, -1))
    {
    }

    Descriptor& operator=(Descriptor&& other) noexcept
    {
        std::swap(m_number, other.m_number);
        return *this;
    }

    ~Descriptor();
    int get() const { return m_number; }

private:
    int m_number;
};

class SocketStream : public Stream {
public:
    explicit SocketStream(Descriptor socket);

    void send(const QByteArray& bytes) override;
    qsizetype unsent() const override { return m_unsent.size(); }
    QByteArray exchange(std::chrono::milliseconds patience) override;

private:
    void flush();

    Descriptor m_socket;
    QByteArray m_unsent;
};

enum class AddressFamily { Any, V4, V6 };

/// Tries each of the name's addresses in turn.
std::unique_ptr<Stream> connectTcp(
    const QString& name, int port, AddressFamily family, std::chrono::seconds timeout, const std::stop_token& stop);

} // namespace gpuci::remote
