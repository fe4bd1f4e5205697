// Spark, on two local workers, shuffles objects and then joins and aggregates in generated code.
// workload: spark
// flags: -Xmx1g --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
// flags: --add-opens=java.base/java.lang.invoke=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.ref=ALL-UNNAMED --enable-native-access=ALL-UNNAMED
// timeout: 300
// sources: ../Rounds.java
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

public class Spark {
    static Object countDigits(JavaSparkContext context) {
        return new TreeMap<>(context.parallelize(IntStream.range(0, 100_000).boxed().toList(), 4)
            .flatMapToPair(n -> Long.toString((long) n * n).chars().mapToObj(digit -> new Tuple2<>((char) digit, 1)).iterator())
            .reduceByKey(Integer::sum).collectAsMap());
    }

    static Object reportSales(SparkSession spark) {
        return spark.sql("""
            select product, count(distinct o.customer), sum(price), max(xxhash64(id, product))
            from orders o join (select customer from orders group by customer having sum(price) > 18500) big
            on o.customer = big.customer group by product order by product""").collectAsList();
    }

    public static void main(String[] args) throws Throwable {
        SparkSession spark = SparkSession.builder().master("local[2]").config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1").config("spark.ui.enabled", false)
            .config("spark.log.level", "ERROR").config("spark.sql.shuffle.partitions", 4).getOrCreate();
        spark.range(300_000).selectExpr("id", "pmod(hash(id), 1000) as customer", "concat('é', id % 17) as product",
            "cast(id % 1000 / 8 as decimal(10, 3)) as price").createTempView("orders");
        JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        Rounds.repeat(6, round -> List.of(countDigits(context), reportSales(spark)));
        spark.stop();
    }
}
