// Stands in for Tracy's server, which Debian lacks. It connects as the server does, unpacks each
// frame and counts the zones. The client does all its usual work, and the server would do more.
extern "C" {
#include "peer.h"
}

#include <common/TracyProtocol.hpp>
#include <common/TracyQueue.hpp>
#include <common/tracy_lz4.hpp>

#include <arpa/inet.h>
#include <err.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <cinttypes>
#include <cstring>
#include <thread>

namespace
{

constexpr uint16_t port = 8086;
constexpr int patience_ms = 20000;

int connection = -1;
std::atomic<uint64_t> zones{0};
std::thread receiver;

template <typename Condition> bool wait_until(Condition is_met)
{
    for (int waited_ms = 0; waited_ms < patience_ms; waited_ms++, usleep(1000))
        if (is_met())
            return true;
    return false;
}

bool try_to_connect()
{
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(port);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    connection = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(connection, reinterpret_cast<sockaddr *>(&address), sizeof address) == 0)
        return true;
    close(connection);
    return false;
}

bool receive(void *bytes, size_t size)
{
    return recv(connection, bytes, size, MSG_WAITALL) == static_cast<ssize_t>(size);
}

bool transmit(const void *bytes, size_t size)
{
    return send(connection, bytes, size, MSG_NOSIGNAL) == static_cast<ssize_t>(size);
}

// Text follows its item, after a 16-bit length. Only what a server asks for has a longer one.
size_t size_of_item(const char *item)
{
    auto index = static_cast<uint8_t>(*item);
    auto type = static_cast<tracy::QueueType>(index);
    if (type >= tracy::QueueType::NUM_TYPES)
        errx(BENCH_FAILED, "Tracy sent an item of unknown type %d", index);
    size_t size = tracy::QueueDataSize[index];
    if (type < tracy::QueueType::StringData && type != tracy::QueueType::SingleStringData &&
        type != tracy::QueueType::SecondStringData)
        return size;
    uint16_t length;
    memcpy(&length, item + size, sizeof length);
    return size + sizeof length + length;
}

// A frame may refer to the text of the one before it, so they are unpacked into a ring.
void count_zones()
{
    static char packed[tracy::LZ4Size], ring[3 * tracy::TargetFrameSize];
    tracy::LZ4_streamDecode_t stream{};
    char *frame = ring;
    tracy::lz4sz_t size;
    while (receive(&size, sizeof size) && size <= sizeof packed && receive(packed, size)) {
        int length = tracy::LZ4_decompress_safe_continue(
            &stream, packed, frame, static_cast<int>(size), tracy::TargetFrameSize);
        if (length < 0)
            errx(BENCH_FAILED, "cannot unpack a frame of Tracy's");
        uint64_t ends = 0;
        for (const char *item = frame; item < frame + length; item += size_of_item(item))
            ends += static_cast<tracy::QueueType>(*item) == tracy::QueueType::ZoneEnd;
        zones += ends;
        frame += length;
        if (frame > ring + 2 * tracy::TargetFrameSize)
            frame = ring;
    }
}

} // namespace

void bench_peer_start()
{
    uint32_t version = tracy::ProtocolVersion;
    tracy::HandshakeStatus status;
    tracy::WelcomeMessage welcome;
    if (!wait_until(try_to_connect) ||
        !transmit(tracy::HandshakeShibboleth, tracy::HandshakeShibbolethSize) ||
        !transmit(&version, sizeof version) || !receive(&status, sizeof status) ||
        status != tracy::HandshakeWelcome || !receive(&welcome, sizeof welcome))
        errx(BENCH_FAILED, "cannot connect to Tracy's client");
    receiver = std::thread(count_zones);
}

void bench_peer_finish(uint64_t scopes)
{
    wait_until([scopes] { return zones >= scopes; });
    shutdown(connection, SHUT_RDWR);
    receiver.join();
    close(connection);
    if (zones != scopes)
        errx(BENCH_FAILED, "%" PRIu64 " zones ran, but Tracy sent %" PRIu64, scopes, zones.load());
}
