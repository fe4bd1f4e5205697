import io.netty.bootstrap.*;
import io.netty.buffer.*;
import io.netty.channel.*;
import io.netty.channel.epoll.*;
import io.netty.handler.codec.*;
import io.netty.handler.codec.compression.*;
import io.netty.util.internal.PlatformDependent;
import java.util.*;
import java.util.concurrent.*;
import java.util.zip.CRC32;

/** Clients send compressed frames of random sizes to an echo server, and sum what comes back. */
public class Echo {
    static final int CLIENTS = 4, FRAMES = 2000;

    static ChannelInitializer<Channel> framed(Callable<ChannelHandler> last) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) throws Exception {
                channel.pipeline().addLast(new SnappyFrameDecoder(true), new SnappyFrameEncoder(),
                    new LengthFieldBasedFrameDecoder(1 << 20, 0, 4, 0, 4), new LengthFieldPrepender(4), last.call());
            }
        };
    }

    static class Server extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object frame) {
            context.writeAndFlush(frame);
        }
    }

    static class Client extends SimpleChannelInboundHandler<ByteBuf> {
        final Random random;
        final CRC32 sum = new CRC32();
        int received;

        Client(int seed) {
            random = new Random(seed);
        }

        @Override
        public void channelActive(ChannelHandlerContext context) {
            ByteBuf frame = context.alloc().directBuffer();
            for (int words = 1 + random.nextInt(1000); words > 0; words--) frame.writeLong(random.nextInt(40));
            context.writeAndFlush(frame);
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
            sum.update(frame.nioBuffer());
            if (++received < FRAMES) channelActive(context);
            else context.close();
        }
    }

    public static void main(String[] args) throws Exception {
        Epoll.ensureAvailability();
        System.out.println("platform\tUnsafe " + PlatformDependent.hasUnsafe() + ", unaligned " + PlatformDependent.isUnaligned()
            + ", frees direct buffers " + PlatformDependent.canReliabilyFreeDirectBuffers());
        EventLoopGroup loops = new MultiThreadIoEventLoopGroup(2, EpollIoHandler.newFactory());
        Channel server = new ServerBootstrap().group(loops).channel(EpollServerSocketChannel.class)
            .childHandler(framed(Server::new)).bind("127.0.0.1", 0).sync().channel();
        Map<Client, Channel> clients = new LinkedHashMap<>();
        for (int seed = 0; seed < CLIENTS; seed++) {
            Client client = new Client(seed);
            clients.put(client, new Bootstrap().group(loops).channel(EpollSocketChannel.class).handler(framed(() -> client))
                .connect(server.localAddress()).sync().channel());
        }
        int number = 0;
        for (var entry : clients.entrySet()) {
            entry.getValue().closeFuture().sync();
            System.out.println("client " + number++ + "\t" + entry.getKey().received + " frames, sum " + entry.getKey().sum.getValue());
        }
        loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).sync();
    }
}
