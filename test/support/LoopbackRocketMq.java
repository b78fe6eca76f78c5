import java.lang.reflect.Field;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import org.apache.rocketmq.broker.BrokerController;
import org.apache.rocketmq.broker.BrokerStartup;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.namesrv.NamesrvController;
import org.apache.rocketmq.namesrv.NamesrvStartup;
import org.apache.rocketmq.proxy.ProxyStartup;
import org.apache.rocketmq.proxy.config.ConfigurationManager;
import org.apache.rocketmq.proxy.grpc.GrpcServerBuilder;
import org.apache.rocketmq.proxy.grpc.v2.GrpcMessagingApplication;
import org.apache.rocketmq.proxy.processor.DefaultMessagingProcessor;
import org.apache.rocketmq.proxy.processor.MessagingProcessor;

/**
 * Runs RocketMQ's name server, broker and gRPC proxy in one JVM. RocketMQ's own launcher would open the proxy's two
 * ports and the broker's replication port on every interface: they have no setting for an address.
 *
 * Arguments: the name server's settings, the broker's settings, then name=TYPE or name=TYPE=QUEUES for each topic.
 */
public class LoopbackRocketMq {
  public static void main(String[] args) {
    try {
      narrowWildcardToLoopback();
      NamesrvController namesrv = NamesrvStartup.main0(new String[] {"-c", args[0]});
      BrokerController broker = BrokerStartup.createBrokerController(new String[] {"-c", args[1]});
      for (int i = 2; i < args.length; i++) createTopic(broker, args[i].split("="));
      startWithProxy(broker);
      // The broker's first registration can miss the name server, and its next is 10 s later.
      while (namesrv.getRouteInfoManager().getAllClusterInfo().getBrokerAddrTable().isEmpty()) {
        Thread.sleep(100);
        broker.registerBrokerAll(true, false, true);
      }
      System.out.println("RocketMQ is ready");
    } catch (Throwable error) {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  /** The JDK caches the address that it gives to a socket bound by its port alone. */
  static void narrowWildcardToLoopback() throws Exception {
    Field implField = InetAddress.class.getDeclaredField("impl");
    implField.setAccessible(true);
    Object impl = implField.get(null);
    Field wildcard = impl.getClass().getDeclaredField("anyLocalAddress");
    wildcard.setAccessible(true);
    wildcard.set(impl, InetAddress.getLoopbackAddress());
  }

  static void createTopic(BrokerController broker, String[] nameAndType) {
    if (broker.getTopicConfigManager().containsTopic(nameAndType[0])) return;
    int queues = nameAndType.length > 2 ? Integer.parseInt(nameAndType[2]) : 4;
    TopicConfig topic = new TopicConfig(nameAndType[0], queues, queues);
    topic.setAttributes(new HashMap<>(Map.of("+message.type", nameAndType[1])));
    broker.getTopicConfigManager().updateTopicConfig(topic);
  }

  static void startWithProxy(BrokerController broker) throws Exception {
    ConfigurationManager.initEnv();
    ConfigurationManager.intConfig();
    MessagingProcessor processor = DefaultMessagingProcessor.createForLocalMode(broker);
    GrpcMessagingApplication application = GrpcMessagingApplication.create(processor);
    broker.start();
    processor.start();
    application.start();
    int port = ConfigurationManager.getProxyConfig().getGrpcServerPort();
    GrpcServerBuilder.newBuilder(ProxyStartup.createServerExecutor(), port)
        .addService(application)
        .configInterceptor()
        .build()
        .start();
  }
}
